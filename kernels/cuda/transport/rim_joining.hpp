// Reads wrap around the stored box, so the opposite sides of a rim lie side by side, but for the ghost cells
// between them. One layer of tiles can then advance both.
#pragma once

#include <vector>

#include "kernels/transport/pass.hpp"

namespace halocline::cuda {

/// One region of a 2D pass, or two that are joined.
struct JoinedRegions {
  Box first;
  Box second{};     ///< Empty if there is only one.
  Index3 period{};  ///< From the second to its image beside the first.
};

/// The pass's regions, with each pair joined that fits across a tile's core.
std::vector<JoinedRegions> join_rims(const Pass& pass, const Index3& core);

/// The widest rim of the pass's first region that one layer of tiles with this core can take.
Index3 rim_for_tiles(const Pass& pass, const Index3& core);

}  // namespace halocline::cuda
