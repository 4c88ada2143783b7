#pragma once

#include <functional>

#include "core/box.hpp"

namespace halocline {

using CellTest = std::function<bool(const Index3& cell)>;

/// Picks out some cells of the grid. For any box, it gives a test of whether a cell of that box is among
/// them. Any thread may call it. An empty mask picks out none.
using CellMask = std::function<CellTest(const Box& box)>;

}  // namespace halocline
