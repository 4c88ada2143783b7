#pragma once

#include "core/box.hpp"
#include "kernels/cells/cell_layout.hpp"

namespace halocline {

/// The cells of a box, in arrays whose first cell has the global index `origin`.
constexpr Cells cells_in(const Box& box, const CellLayout& layout, const Index3& origin) {
  Cells cells{.layout = layout};
  for (int axis = 0; axis < axis_count; ++axis) {
    cells.first[axis] = static_cast<int>(box.lower[axis] - origin[axis]);
    cells.counts[axis] = static_cast<int>(box.extent(axis));
  }
  return cells;
}

/// Their box, counted from the arrays' first cell.
constexpr Box box_of(const Cells& cells) {
  Box box;
  for (int axis = 0; axis < axis_count; ++axis)
    box = box.with_range(axis, cells.first[axis], cells.first[axis] + cells.counts[axis]);
  return box;
}

}  // namespace halocline
