#pragma once

#include <span>
#include <vector>

#include "core/grid.hpp"

namespace halocline {

struct PeerBox {
  int peer = 0;
  Box box;
};

/// The boxes that one rank sends and receives. Two ranks list those between them in the same order.
struct BoxRoutes {
  std::vector<PeerBox> sends;
  std::vector<PeerBox> receives;
};

/// Gives every rank the box that it wants from the boxes that the ranks hold, which must not overlap. A
/// wanted box may be of any size, and reach past periodic edges. Only the grid's cells and walls count.
BoxRoutes route_boxes(const Grid& grid, int rank, std::span<const Box> held, std::span<const Box> wanted);

}  // namespace halocline
