#include "solver/flow/flow_probes.hpp"

#include "physics/flow/flow_patch.hpp"

namespace halocline {

FlowProbes::FlowProbes(const Subdomain& subdomain, const Case& setup, std::optional<int> component)
    : subdomain_(subdomain),
      setup_(setup),
      component_(component),
      corners_(list_corners()),
      reader_(subdomain.backend(), own_indices()) {}

std::vector<double> FlowProbes::read(const FieldView& field, double time) {
  // One rank supplies each corner. The others add -0, which changes no number.
  std::vector<double> inside(corners_.size(), -0.0);
  const std::span<const double> own = reader_.read(field);
  for (std::size_t i = 0; i < own.size(); ++i) inside[own_corners_[i]] = own[i];
  subdomain_.communicator().sum_each(inside);

  const std::vector<Probe>& probes = setup_.output.probes;
  std::vector<double> values(probes.size());
  for (std::size_t corner = 0; corner < corners_.size(); ++corner) {
    const std::size_t probe = corner >> setup_.grid.dimensions;
    if (corners_[corner].weight != 0)
      values[probe] +=
          corners_[corner].weight * value_at(corners_[corner], probes[probe], inside[corner], time);
  }
  return values;
}

std::array<FlowProbes::Node, 2> FlowProbes::nodes_along(int axis, double position) const {
  const Grid& grid = setup_.grid;
  const auto between = [&](Node first, double from, Node second, double to) {
    second.weight = from == to ? 0 : (position - from) / (to - from);
    first.weight = 1 - second.weight;
    return std::array{first, second};
  };
  const Index cell = grid.cell_at(axis, position);
  if (component_ == axis)
    return between({cell}, grid.edge(axis, cell), {grid.walled[axis] ? cell + 1 : grid.image(axis, cell + 1)},
                   grid.edge(axis, cell + 1));
  const double centre = grid.centre(axis, cell);
  int side = position < centre ? lower_side : upper_side;
  if (grid.walled[axis] && cell == grid.next_to_wall(axis, side)) {
    if (component_)
      return between({cell}, centre, {.index = cell, .wall_side = side}, grid.edge(axis, cell + side));
    side = opposite(side);
  }
  return between({cell}, centre, {grid.image(axis, cell + outward(side))},
                 centre + outward(side) * grid.distance_across(axis, cell + side));
}

std::vector<FlowProbes::Corner> FlowProbes::list_corners() const {
  std::vector<Corner> corners;
  for (const Probe& probe : setup_.output.probes) {
    for (int number = 0; number < 1 << setup_.grid.dimensions; ++number) {
      Corner& corner = corners.emplace_back();
      for (int axis = 0; axis < setup_.grid.dimensions; ++axis) {
        const Node node = nodes_along(axis, probe.position[axis]).at((number >> axis) % 2);
        corner.index[axis] = node.index;
        corner.weight *= node.weight;
        if (!node.wall_side) continue;
        const FlowWall& wall = setup_.flow.value().wall(axis, *node.wall_side);
        if (corner.wall == nullptr || !corner.wall->has(FlowWallKind::velocity)) corner.wall = &wall;
      }
    }
  }
  return corners;
}

std::vector<Index3> FlowProbes::own_indices() {
  const Box owned = subdomain_.owned(component_ ? faces_normal_to(*component_) : Location::centre);
  std::vector<Index3> indices;
  for (std::size_t corner = 0; corner < corners_.size(); ++corner) {
    if (!owned.contains(corners_[corner].index)) continue;
    own_corners_.push_back(corner);
    indices.push_back(corners_[corner].index);
  }
  return indices;
}

/// On a wall that gives a velocity, that is taken at the foot of the probe.
double FlowProbes::value_at(const Corner& corner, const Probe& probe, double inside, double time) const {
  if (corner.wall == nullptr) return inside;
  Point foot = point_on_wall(setup_.grid, *corner.wall, setup_.grid.cell_at(probe.position));
  for (int axis = 0; axis < setup_.grid.dimensions; ++axis) {
    if (axis != corner.wall->axis) foot.position[axis] = probe.position[axis];
  }
  const FlowPatch::Face face = sample_flow_wall(*corner.wall, {&foot, 1}, time).front();
  const double given = face.velocity[component_.value()];
  return face.kind == FlowWallKind::velocity && std::isfinite(given) ? given : inside;
}

}  // namespace halocline
