#include "solver/flow/flow_walls.hpp"

#include "mpi/exact_sum.hpp"
#include "physics/flow/rates_of_data.hpp"

namespace halocline {
namespace {

constexpr int times_in_a_step = 3;
constexpr float guarded_share = 0.5;

}  // namespace

FlowWalls::FlowWalls(const Case& setup, const MaterialShapes* bodies, const FlowSpace& space)
    : flow_(setup.flow.value()),
      subdomain_(space.subdomain()),
      boundary_(setup, bodies, subdomain_.communicator(), subdomain_.owned(), space.stored()),
      first_faces_(boundary_.at(0).faces) {
  subdomain_.communicator().together([&] {
    for (int count = 0; count < (flow_.walls_change() ? times_in_a_step : 1); ++count)
      slots_.push_back(make_slot());
    rates_ = make_slot();
    for (const FlowWall& wall : flow_.walls) {
      if (!wall.has(FlowWallKind::open)) continue;
      const std::vector shares(wall.parts.size(), guarded_share);
      guards_.push_back({&wall, shares, DeviceArray<float>::copy_of(subdomain_.backend(), shares)});
    }
  });
}

double FlowWalls::bytes(const Case& setup, const HaloLayout& layout, int rank) {
  constexpr double copies = 10;
  const Box stored = FlowSpace::stored_box(layout, rank);
  double faces = 0;
  for (const FlowWall& wall : setup.flow.value().walls) {
    const Box layer = FlowPatch::layer_of(setup.grid, wall, stored);
    faces +=
        static_cast<double>((setup.has_bodies() ? layer : FlowPatch::distinct_cells(wall, layer)).volume());
  }
  return copies * faces * sizeof(FlowPatch::Face);
}

FlowWalls::AtInstant FlowWalls::at(double time) {
  if (!flow_.walls_change()) time = 0;
  auto slot = std::ranges::find(slots_, std::optional(time), &Slot::time);
  if (slot == slots_.end()) {
    upload(boundary_.at(time), *--slot);
    slot->time = time;
  }
  std::rotate(slots_.begin(), slot, std::next(slot));
  return slots_.front().contents;
}

flow::WallTables FlowWalls::rates_at(double time, double span) {
  const bool change = flow_.walls_change();
  if (!change && rates_.time) return rates_.contents.tables;
  BoundaryValues rates = boundary_.at(time);
  const std::optional<BoundaryValues> before =
      change && time >= span ? values_if_valid(time - span) : std::nullopt;
  const std::optional<BoundaryValues> after = change ? values_if_valid(time + span) : std::nullopt;
  for (std::size_t patch = 0; patch < rates.faces.size(); ++patch) {
    const int axis = boundary_.patches()[patch].wall().axis;
    for (std::size_t face = 0; face < rates.faces[patch].size(); ++face) {
      double& value = rates.faces[patch][face].velocity[axis];
      const auto value_in = [&](const std::optional<BoundaryValues>& values) {
        return values ? std::optional(values->faces[patch][face].velocity[axis]) : std::nullopt;
      };
      value = rate_of_change(value_in(before), value, value_in(after), span);
    }
  }
  upload(rates, rates_);
  rates_.time = time;
  return rates_.contents.tables;
}

HostField FlowWalls::inward_velocity(const FlowPatch& patch, const Velocity& velocity) const {
  const FlowWall& wall = patch.wall();
  const Box layer = boundary_.own_layer(patch);
  HostField on_faces = subdomain_.download(velocity[wall.axis], layer.faces(wall.axis, wall.side));
  HostField inward(layer);
  std::ranges::transform(on_faces.values(), inward.values().begin(),
                         [&](double value) { return -outward(wall.side) * value; });
  layer.for_each_cell([&](const Index3& cell) {
    if (patch.is_covered(cell)) inward[cell] = 0;  // It has the velocity of a body that slides.
  });
  return inward;
}

double FlowWalls::volume_rate(const FlowWall& wall, const Velocity& velocity) const {
  if (!wall.lets_fluid_through()) return 0;
  std::vector<double> terms;
  for (const PartFlows& part : flows_through(wall, velocity)) {
    std::ranges::copy(part.entering, std::back_inserter(terms));
    std::ranges::transform(part.leaving, std::back_inserter(terms), std::negate());
  }
  return sum_over_ranks(subdomain_.communicator(), terms);
}

double FlowWalls::backflow_share(const FlowWall& wall, const Velocity& velocity, double speed) const {
  if (!wall.has(FlowWallKind::open)) return 0;
  const Grid& grid = subdomain_.grid();
  const double negligible = 1e-3 * speed * grid.volume() / grid.size[wall.axis];
  const std::vector<PartFlows> flows = flows_through(wall, velocity);
  double greatest = 0;
  for (std::size_t part = 0; part < flows.size(); ++part) {
    const double entering = sum_over_ranks(subdomain_.communicator(), flows[part].entering);
    const double leaving = sum_over_ranks(subdomain_.communicator(), flows[part].leaving);
    if (wall.parts[part].kind == FlowWallKind::open && std::min(entering, leaving) > negligible)
      greatest = std::max(greatest, std::min(entering, leaving) / std::max(entering, leaving));
  }
  return greatest;
}

void FlowWalls::renew_backflow_guards(const Velocity& velocity) {
  const Communicator& ranks = subdomain_.communicator();
  for (Guard& guard : guards_) {
    const std::vector<PartFlows> flows = flows_through(*guard.wall, velocity);
    std::vector shares(flows.size(), guarded_share);
    for (std::size_t part = 0; part < flows.size(); ++part) {
      if (guard.wall->parts[part].kind != FlowWallKind::open || !ranks.any(!flows[part].entering.empty()))
        continue;
      const double entering = sum_over_ranks(ranks, flows[part].entering);
      const double leaving = sum_over_ranks(ranks, flows[part].leaving);
      if (leaving < entering)
        shares[part] = static_cast<float>(std::lerp(1.0, guarded_share, leaving / entering));
    }
    if (shares == guard.shares) continue;
    guard.shares = shares;
    subdomain_.backend().copy_bytes(guard.on_device.data(), guard.shares.data(),
                                    shares.size() * sizeof(float));
  }
}

std::array<std::array<const float*, side_count>, axis_count> FlowWalls::entering_shares() const {
  std::array<std::array<const float*, side_count>, axis_count> shares{};
  for (const Guard& guard : guards_) shares[guard.wall->axis][guard.wall->side] = guard.on_device.data();
  return shares;
}

FlowWalls::Slot FlowWalls::make_slot() const {
  Slot slot;
  for (const FlowPatch& patch : boundary_.patches()) {
    slot.tables.push_back(
        subdomain_.backend().allocate(patch.count() * sizeof(FlowPatch::Face), MemoryKind::device));
    flow::WallTable& table = slot.contents.tables[patch.wall().axis][patch.wall().side];
    table.faces = slot.tables.back().get();
    for (int axis = 0; axis < axis_count; ++axis) table.strides[axis] = static_cast<int>(patch.stride(axis));
  }
  return slot;
}

/// Each copy comes after the queued kernels that still read the slot.
void FlowWalls::upload(const BoundaryValues& values, Slot& slot) const {
  slot.contents.extremes = values.extremes;
  with_real_type(subdomain_.precision(), [&]<class Real>(Real) {
    std::vector<std::vector<flow::FlowFace<Real>>> tables(values.faces.size());
    for (std::size_t patch = 0; patch < tables.size(); ++patch) {
      for (const auto& [kind, part, velocity, pressure] : values.faces[patch]) {
        tables[patch].push_back(
            {kind,
             part,
             {static_cast<Real>(velocity[0]), static_cast<Real>(velocity[1]), static_cast<Real>(velocity[2])},
             static_cast<Real>(pressure)});
      }
      subdomain_.backend().copy_bytes(slot.tables[patch].get(), tables[patch].data(),
                                      std::span(tables[patch]).size_bytes());
    }
    subdomain_.backend().wait();
  });
}

std::optional<BoundaryValues> FlowWalls::values_if_valid(double time) {
  return if_data_are_valid([&] { return boundary_.at(time); });
}

/// The parts are those at t = 0. Where one is open, none moves.
std::vector<FlowWalls::PartFlows> FlowWalls::flows_through(const FlowWall& wall,
                                                           const Velocity& velocity) const {
  std::vector<PartFlows> flows(wall.parts.size());
  for (std::size_t number = 0; number < boundary_.patches().size(); ++number) {
    const FlowPatch& patch = boundary_.patches()[number];
    if (&patch.wall() != &wall) continue;
    const HostField inward = inward_velocity(patch, velocity);
    inward.box().for_each_cell([&](const Index3& cell) {
      const double inflow = inward[cell] * subdomain_.grid().face_area(wall.axis, cell, wall.side);
      PartFlows& part = flows[first_faces_[number][patch.index_of(cell)].part];
      (inflow > 0 ? part.entering : part.leaving).push_back(std::abs(inflow));
    });
  }
  return flows;
}

}  // namespace halocline
