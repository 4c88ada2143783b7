#pragma once

#include "physics/flow/flow_patch.hpp"

namespace halocline {

/// The volume that a wall's data let in during a unit of time, by a rule that is much finer than the grid.
struct FineInflow {
  double net = 0;
  double uncertainty = 0;  ///< A bound on that rule's own error.
};

/// Over the faces beside the cells of a layer, which must lie within the grid. Nothing passes where a body
/// covers the wall. `bodies` is null if the case has none.
FineInflow fine_inflow(const Grid& grid, const FlowWall& wall, const MaterialShapes* bodies, const Box& layer,
                       double time);

}  // namespace halocline
