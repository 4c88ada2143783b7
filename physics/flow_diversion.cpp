#include "physics/flow_diversion.hpp"

namespace halocline {

bool FlowDiversion::is_outlet(const Physics& physics, int axis, int side, double flow, double least_outflow) {
  return outward(side) * flow > least_outflow && std::ranges::none_of(physics.walls, [&](const Wall& wall) {
           return wall.axis == axis && wall.side == side && wall.has(WallKind::total_flux);
         });
}

void FlowDiversion::divert(int axis, HostField& flows) const {
  const Grid& grid = setup_.grid;
  flows.box().for_each_cell([&](const Index3& face) {
    const double below = potential_[stored_image(shifted(face, axis, -1))];
    const double above = potential_[stored_image(face)];
    const double distance = grid.distance_across(axis, face[axis]);
    const int side = face[axis] <= 0 ? lower_side : upper_side;
    const bool is_on_wall = grid.is_on_wall(axis, face[axis]);
    const bool leads_nowhere = is_on_wall && dead_ends_ && (*dead_ends_)[stored_image(face)] != 0;
    if (is_void(below) || is_void(above) || leads_nowhere) {
      flows[face] = 0;
    } else if (!is_on_wall) {
      flows[face] += (below - above) / distance;
    } else if (is_outlet(setup_.physics, axis, side, flows[face], least_flow_)) {
      flows[face] += outward(side) * 2 * above / distance;  // The potential is zero on the wall.
    }
  });
}

Index3 FlowDiversion::stored_image(Index3 cell) const {
  const Box& box = potential_.box();
  for (int axis = 0; axis < axis_count; ++axis) {
    if (cell[axis] < box.lower[axis] || cell[axis] >= box.upper[axis])
      cell[axis] = setup_.grid.image(axis, cell[axis]);
  }
  if (!box.contains(cell)) throw std::logic_error("a diverted flow is wanted too far from the block");
  return cell;
}

}  // namespace halocline
