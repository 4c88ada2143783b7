#include "solver/flow/flow_walls.hpp"

#include "physics/flow/rates_of_data.hpp"

namespace halocline {
namespace {

constexpr int times_in_a_step = 3;
constexpr float guarded_share = 0.5;

}  // namespace

FlowWalls::FlowWalls(const Case& setup, const MaterialShapes* bodies, FlowSpace& space)
    : flow_(setup.flow.value()),
      space_(space),
      subdomain_(space.subdomain()),
      boundary_(setup, bodies, subdomain_.communicator(), subdomain_.owned(), space.stored()) {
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
  at(0);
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
  const auto [entering, leaving] = sum_of(flows_through(wall, {}, velocity));
  return entering - leaving;
}

double FlowWalls::backflow_share(const FlowWall& wall, const Velocity& velocity, double speed) const {
  const Grid& grid = subdomain_.grid();
  const double negligible = 1e-3 * speed * grid.volume() / grid.size[wall.axis];
  double greatest = 0;
  for (std::size_t part = 0; part < wall.parts.size(); ++part) {
    if (wall.parts[part].kind != FlowWallKind::open) continue;
    const auto [entering, leaving] = sum_of(flows_through(wall, part, velocity));
    if (std::min(entering, leaving) > negligible)
      greatest = std::max(greatest, std::min(entering, leaving) / std::max(entering, leaving));
  }
  return greatest;
}

void FlowWalls::renew_backflow_guards(const Velocity& velocity) {
  for (Guard& guard : guards_) {
    std::vector shares(guard.shares.size(), guarded_share);
    for (std::size_t part = 0; part < shares.size(); ++part) {
      if (guard.wall->parts[part].kind != FlowWallKind::open) continue;
      const flow::WallFlows flows = flows_through(*guard.wall, part, velocity);
      if (space_.find_greatest(flows).first.greatest() == 0) continue;
      const auto [entering, leaving] = sum_of(flows);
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

/// A wall with an open part has no part that moves, so the table of any time tells the parts.
flow::WallFlows FlowWalls::flows_through(const FlowWall& wall, std::optional<std::size_t> part,
                                         const Velocity& velocity) const {
  const Box layer = FlowPatch::layer_of(subdomain_.grid(), wall, subdomain_.owned());
  return {space_.cells_of(layer.faces(wall.axis, wall.side)),
          space_.grid(),
          slots_.front().contents.tables[wall.axis][wall.side],
          wall.axis,
          wall.side,
          !part,
          static_cast<int>(part.value_or(0)),
          {velocity[wall.axis].data}};
}

FlowWalls::Flows FlowWalls::sum_of(const flow::WallFlows& flows) const {
  const Grid& grid = subdomain_.grid();
  const double mean_area = grid.mean_cell_volume() / grid.spacing(flows.axis);
  const Tally sums = space_.measure(flows, std::nullopt);
  return {mean_area * sums.first.total(), mean_area * sums.second.total()};
}

}  // namespace halocline
