#include "physics/flow/flow_boundary.hpp"

#include <fmt/format.h>

#include "mpi/exact_sum.hpp"
#include "physics/flow/net_inflow.hpp"

namespace halocline {

void BoundaryExtremes::merge(const BoundaryExtremes& other) {
  speed = std::max(speed, other.speed);
  courant_rate = std::max(courant_rate, other.courant_rate);
  pressures.merge(other.pressures);
}

FlowBoundary::FlowBoundary(const Case& setup, const MaterialShapes* bodies, const Communicator& communicator,
                           const Box& owned, const Box& stored)
    : setup_(setup), flow_(setup.flow.value()), bodies_(bodies), communicator_(communicator), owned_(owned) {
  for (int axis = 0; axis < axis_count; ++axis) least_widths_[axis] = setup.grid.least_width(axis);
  BoundaryExtremes extremes;
  communicator.together([&] {
    for (const FlowWall& wall : flow_.walls) {
      if (FlowPatch::layer_of(setup.grid, wall, owned).empty()) continue;
      const FlowPatch& patch =
          patches_.emplace_back(setup, wall, bodies, FlowPatch::layer_of(setup.grid, wall, stored));
      extremes.merge(extremes_of(patch, first_faces_.emplace_back(patch.at(0))));
    }
  });
  count_faces();
  const Range pressures = communicator.merge(extremes).pressures;
  is_closed_ = pressures.empty();
  if (!is_closed_) reference_pressure_ = pressures.lowest;
}

Index FlowBoundary::faces_of(const FlowWall& wall, std::size_t part) const {
  return static_cast<Index>(face_counts_[&wall - flow_.walls.data()][part]);
}

BoundaryValues FlowBoundary::at(double time) {
  BoundaryValues values{.faces = first_faces_, .extremes = {}};
  communicator_.together([&] {
    for (std::size_t number = 0; number < patches_.size(); ++number) {
      FlowPatch::Faces& faces = values.faces[number];
      if (patches_[number].wall().changes_in_time()) faces = patches_[number].at(time);
      for (FlowPatch::Face& face : faces)
        face.pressure = (face.pressure - reference_pressure_) / flow_.density;
      values.extremes.merge(extremes_of(patches_[number], faces));
    }
  });
  values.extremes = communicator_.merge(values.extremes);
  if (is_closed_ && std::ranges::any_of(flow_.walls, &FlowWall::has_given_flow)) match_flows(values, time);
  return values;
}

std::optional<FlowBoundary::Inflows> FlowBoundary::misjudged_inflow(const FlowWall& wall, double time) const {
  constexpr Index most_faces = 1 << 14;
  constexpr double notable_share = 0.05;
  const Grid& grid = setup_.grid;
  if (!wall.has_given_flow() || (!wall.inputs().contains_position() && bodies_ == nullptr) ||
      grid.cell_count() / grid.cells[wall.axis] > most_faces)
    return {};
  FineInflow fine;
  double net = 0;
  double gross = 0;
  for (const FlowPatch& patch : patches_) {
    if (&patch.wall() != &wall) continue;
    fine = fine_inflow(grid, wall, bodies_, own_layer(patch), time);
    const FlowPatch::Faces faces = patch.at(time);
    own_layer(patch).for_each_cell([&](const Index3& cell) {
      const double inflow = inflow_of(patch, faces, cell);
      net += inflow;
      gross += std::abs(inflow);
    });
  }
  const Inflows inflows{communicator_.sum(net), communicator_.sum(fine.net)};
  const double allowed = communicator_.sum(fine.uncertainty + notable_share * gross);
  return communicator_.any(std::abs(inflows.on_grid - inflows.of_data) > allowed) ? std::optional(inflows)
                                                                                  : std::nullopt;
}

double FlowBoundary::inflow_of(const FlowPatch& patch, const FlowPatch::Faces& faces,
                               const Index3& cell) const {
  return patch.inward_speed(faces[patch.index_of(cell)]) *
         setup_.grid.face_area(patch.wall().axis, cell, patch.wall().side);
}

void FlowBoundary::count_faces() {
  for (const FlowWall& wall : flow_.walls) face_counts_.emplace_back(wall.parts.size());
  for (std::size_t number = 0; number < patches_.size(); ++number) {
    const FlowPatch& patch = patches_[number];
    std::vector<double>& counts = face_counts_[&patch.wall() - flow_.walls.data()];
    const Box layer = own_layer(patch);
    const Box distinct = patch.is_partly_covered() ? layer : FlowPatch::distinct_cells(patch.wall(), layer);
    const Index alike = layer.volume() / distinct.volume();
    distinct.for_each_cell([&](const Index3& cell) {
      if (!patch.is_covered(cell))
        counts[first_faces_[number][patch.index_of(cell)].part] += static_cast<double>(alike);
    });
  }
  for (std::vector<double>& counts : face_counts_) communicator_.sum_each(counts);
}

BoundaryExtremes FlowBoundary::extremes_of(const FlowPatch& patch, const FlowPatch::Faces& faces) const {
  const Grid& grid = setup_.grid;
  std::array widths = least_widths_;
  widths[patch.wall().axis] = grid.width(patch.wall().axis, patch.layer().lower[patch.wall().axis]);
  BoundaryExtremes extremes;
  for (const FlowPatch::Face& face : faces) {
    if (face.kind == FlowWallKind::open) extremes.pressures.add(face.pressure);
    double rate = 0;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      extremes.speed = std::max(extremes.speed, std::abs(face.velocity[axis]));
      if (grid.varies_along(axis)) rate += std::abs(face.velocity[axis]) / widths[axis];
    }
    extremes.courant_rate = std::max(extremes.courant_rate, rate);
  }
  return extremes;
}

/// Scales what enters and what leaves towards their mean.
void FlowBoundary::match_flows(BoundaryValues& values, double time) {
  std::vector<double> inflows;
  std::vector<double> outflows;
  for (std::size_t number = 0; number < patches_.size(); ++number) {
    const FlowPatch& patch = patches_[number];
    if (!patch.wall().has_given_flow()) continue;
    own_layer(patch).for_each_cell([&](const Index3& cell) {
      const double inflow = inflow_of(patch, values.faces[number], cell);
      (inflow > 0 ? inflows : outflows).push_back(std::abs(inflow));
    });
  }
  const double entering = sum_over_ranks(communicator_, inflows);
  const double leaving = sum_over_ranks(communicator_, outflows);
  greatest_flow_ = std::max(greatest_flow_, entering + leaving);
  if (entering == leaving) return;
  const double share = (entering - leaving) / (entering + leaving);
  if (std::abs(entering - leaving) > 1e-9 * greatest_flow_) {
    require_mere_sampling(entering, leaving, time);
    values.spread_share = std::abs(share);
  }
  for (std::size_t number = 0; number < patches_.size(); ++number) {
    const FlowPatch& patch = patches_[number];
    for (FlowPatch::Face& face : values.faces[number])
      face.velocity[patch.wall().axis] *= patch.inward_speed(face) > 0 ? 1 - share : 1 + share;
  }
}

/// Rounded numbers in a case, such as 0.667, may leave a small mismatch too.
void FlowBoundary::require_mere_sampling(double entering, double leaving, double time) {
  constexpr double share_from_rounding = 5e-4;
  const double share = (entering - leaving) / (entering + leaving);
  if (std::abs(share) <= share_from_rounding || std::abs(share - share_from_sampling_) <= share_from_rounding)
    return;
  std::vector<double> sums(2);
  for (const FlowPatch& patch : patches_) {
    if (!patch.wall().has_given_flow()) continue;
    const FineInflow inflow = fine_inflow(setup_.grid, patch.wall(), bodies_, own_layer(patch), time);
    sums[0] += inflow.net;
    sums[1] += inflow.uncertainty;
  }
  communicator_.sum_each(sums);
  if (communicator_.any(std::abs(sums[0]) > sums[1] + share_from_rounding * (entering + leaving))) {
    const bool has_open_part =
        std::ranges::any_of(flow_.walls, [](const FlowWall& wall) { return wall.has(FlowWallKind::open); });
    throw SharedError(setup_.keys.error(
        "flow.boundaries",
        fmt::format("{}a net volume of {:.3g} {} in a unit of time, but the box is closed and the fluid "
                    "incompressible; {}",
                    flow_.walls_change() ? fmt::format("at t = {:g}, ", time) : "", std::abs(sums[0]),
                    sums[0] > 0 ? "enters" : "leaves",
                    has_open_part ? "its open part applies to no face, so check that part's 'where', and any "
                                    "body that covers it"
                                  : "let as much leave as enters, or open an end with {pressure: 0}")));
  }
  share_from_sampling_ = share;
}

}  // namespace halocline
