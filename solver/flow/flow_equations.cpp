#include "solver/flow/flow_equations.hpp"

#include "solver/flow/pore_time.hpp"

namespace halocline {
namespace {

double fluid_share_of(const Case& setup, const Materials* materials) {
  if (materials == nullptr) return 1;
  return materials->cells_of(setup.physics.unclaimed()).relative_volume.total() /
         static_cast<double>(setup.grid.cell_count());
}

/// Between two plates, the slowest flow fades at the rate pi^2 viscosity / gap^2. The drag is about half of
/// that. Among bodies, gap^2 / viscosity is 8 pore times.
double wall_drag_of(const Case& setup, std::optional<double> pore_time) {
  constexpr double half_pi_squared = 5;
  const Flow& flow = setup.flow.value();
  double drag = pore_time ? half_pi_squared / 8 / *pore_time : 0;
  for (int axis = 0; axis < setup.grid.dimensions; ++axis) {
    if (!setup.grid.walled[axis]) continue;
    const auto count = [&](FlowWallKind kind) {
      return std::ranges::count_if(
          flow.walls, [&](const FlowWall& wall) { return wall.axis == axis && wall.has_only(kind); });
    };
    const auto holding = count(FlowWallKind::velocity);
    if (holding == 0 || holding + count(FlowWallKind::slip) < side_count) continue;
    const double gap = setup.grid.size[axis] * (holding == side_count ? 1 : 2);
    drag = std::max(drag, half_pi_squared * flow.viscosity / (gap * gap));
  }
  return drag;
}

}  // namespace

FlowEquations::FlowEquations(const Case& setup, const Materials* materials, FlowSpace& space)
    : setup_(setup),
      flow_(setup.flow.value()),
      space_(space),
      shapes_(materials != nullptr ? &materials->shapes() : nullptr),
      fluid_share_(fluid_share_of(setup, materials)),
      pore_time_(shapes_ != nullptr && needs_pore_time(setup) ? find_pore_time(*shapes_, space.subdomain())
                                                              : std::nullopt),
      bodies_(shapes_ != nullptr ? std::make_optional<FlowBodies>(*shapes_, space) : std::nullopt),
      walls_(setup, shapes_, space),
      force_(setup, space),
      projector_(setup, shapes_, space),
      held_mean_(setup, space, projector_, walls_.at(0).tables) {
  if (flow_.is_buoyant()) buoyancy_.emplace(setup, space, walls_.boundary().is_closed());
}

double FlowEquations::narrowest_gap() const {
  const double between_walls = narrowest_gap_of(setup_.grid);
  return pore_time_ ? std::min(between_walls, std::sqrt(8 * flow_.viscosity * *pore_time_)) : between_walls;
}

double FlowEquations::wall_drag() const {
  return wall_drag_of(setup_, setup_.scheme == SchemeChoice::implicit ? pore_time_ : std::nullopt);
}

/// A creeping flow responds more slowly than its frequency says.
double FlowEquations::buoyancy_rate() const {
  if (!buoyancy_ || buoyancy_->frequency() == 0) return 0;
  const double frequency = buoyancy_->frequency();
  return frequency * std::min({1.0, frequency / wall_drag(), frequency * longest_acceleration_of(setup_)});
}

void FlowEquations::take_stage(const Stage& stage, const Velocity& target) {
  space_.update(target, space_.with_wall_faces(), work_of(stage, target));
}

Projector::Task FlowEquations::take_stage_to_project(const Stage& stage, const Velocity& target) {
  const FlowSpace::Work work = work_of(stage, target);
  projector_.take_stage(work, target);
  return {.walls = std::get<flow::Momentum>(work.everywhere).next_walls, .knows_divergence = true};
}

flow::Momentum FlowEquations::momentum_of(const Stage& stage, const Velocity& target) {
  const flow::WallTables next_walls = stage.span_of_rates
                                          ? walls_.rates_at(stage.next_time, *stage.span_of_rates)
                                          : walls_.at(stage.next_time).tables;
  const BodyForce::AtInstant force =
      buoyancy_ ? buoyancy_->added_to(force_.at(stage.time), stage.time) : force_.at(stage.time);
  flow::Momentum momentum{.cells = {},
                          .grid = space_.grid(),
                          .factors = stage.factors,
                          .inputs = {stage.start.values(),
                                     stage.source.values(),
                                     {{{stage.pressures[0].data}, {stage.pressures[1].data}}},
                                     force.fields},
                          .target = target.values(),
                          .uniform_force = force.uniform,
                          .walls = walls_.at(stage.time).tables,
                          .next_walls = next_walls,
                          .entering_shares = walls_.entering_shares()};
  for (int axis = 0; axis < axis_count; ++axis) momentum.uniform_force[axis] += stage.driving_force[axis];
  return momentum;
}

FlowSpace::Work FlowEquations::work_of(const Stage& stage, const Velocity& target) {
  FlowSpace::Work work{momentum_of(stage, target)};
  if (!bodies_) return work;
  work.near_bodies = flow::Obstruction{
      .cells = {},
      .grid = space_.grid(),
      .surfaces = stage.span_of_rates ? bodies_->rates_at(stage.next_time, *stage.span_of_rates)
                                      : bodies_->at(stage.next_time),
      .factors = stage.factors,
      .damping = stage.damping_time * flow_.viscosity,
      .source = stage.source.values(),
      .target = target.values()};
  return work;
}

void FlowEquations::copy_with_walls(const Velocity& source, const FieldView& pressure, double time,
                                    const Velocity& target) {
  take_stage({{}, source, source, {pressure, pressure}, {}, time, time}, target);
}

FlowEquations::Drive FlowEquations::drive_at(double time) {
  BoundaryExtremes extremes = walls_.at(time).extremes;
  if (bodies_) extremes.merge(bodies_->extremes_at(time));
  std::array force = force_.at(time).greatest;
  for (int axis = 0; axis < axis_count && buoyancy_; ++axis) force[axis] += buoyancy_->greatest()[axis];
  return {extremes, acceleration_from(force, extremes.pressures.width(), setup_.grid)};
}

/// In a long implicit step, viscosity soon fades what the rounding adds.
double FlowEquations::round_off(double time, double dt) {
  const double gap = narrowest_gap();
  const double duration =
      setup_.scheme == SchemeChoice::implicit ? std::min(dt, gap * gap / (10 * flow_.viscosity)) : dt;
  const Drive drive = drive_at(time);
  const double from_level = drive.walls.pressures.magnitude() / setup_.grid.spacing(0);
  return epsilon_of(setup_.compute.precision) * duration *
         (std::ranges::max(drive.acceleration) + from_level);
}

double narrowest_gap_of(const Grid& grid) {
  double gap = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.walled[axis]) gap = std::min(gap, grid.size[axis]);
  }
  return gap;
}

double longest_acceleration_of(const Case& setup) {
  const Flow& flow = setup.flow.value();
  const bool is_held = setup.has_bodies() || std::ranges::any_of(flow.walls, [](const FlowWall& wall) {
                         return wall.has(FlowWallKind::velocity);
                       });
  const double length = setup.grid.longest_side();
  return is_held ? length * length / flow.viscosity : std::numeric_limits<double>::infinity();
}

std::array<double, axis_count> acceleration_from(std::array<double, axis_count> force,
                                                 double pressure_difference, const Grid& grid) {
  for (int axis = 0; axis < grid.dimensions; ++axis)
    force[axis] += grid.walled[axis] ? pressure_difference / grid.size[axis] : 0;
  return force;
}

}  // namespace halocline
