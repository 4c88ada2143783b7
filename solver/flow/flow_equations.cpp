#include "solver/flow/flow_equations.hpp"

namespace halocline {

FlowEquations::FlowEquations(const Case& setup, FlowSpace& space)
    : setup_(setup),
      flow_(setup.flow.value()),
      space_(space),
      walls_(setup, space),
      force_(setup, space),
      projector_(setup, space) {}

void FlowEquations::take_stage(const Stage& stage, const Velocity& target) {
  space_.update(target, space_.with_wall_faces(), momentum_of(stage, target));
}

Projector::Task FlowEquations::take_stage_to_project(const Stage& stage, const Velocity& target) {
  projector_.take_stage(momentum_of(stage, target), target);
  return {.walls = stage.next_walls, .knows_divergence = true};
}

flow::Momentum FlowEquations::momentum_of(const Stage& stage, const Velocity& target) {
  const BodyForce::AtInstant& force = force_.at(stage.time);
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
                          .next_walls = stage.next_walls,
                          .entering_shares = walls_.entering_shares()};
  for (int axis = 0; axis < axis_count; ++axis) momentum.uniform_force[axis] += stage.driving_force[axis];
  return momentum;
}

void FlowEquations::copy_with_walls(const Velocity& source, const FieldView& pressure, double time,
                                    const Velocity& target) {
  take_stage({{}, source, source, {pressure, pressure}, {}, time, walls_.at(time).tables}, target);
}

FlowEquations::Drive FlowEquations::drive_at(double time) {
  const BoundaryExtremes extremes = walls_.at(time).extremes;
  return {extremes, acceleration_from(force_.at(time).greatest, extremes.pressures.width(), setup_.grid)};
}

/// In a long implicit step, viscosity soon fades what the rounding adds.
double FlowEquations::round_off(double time, double dt) {
  const double gap = narrowest_gap_of(setup_.grid);
  const double duration =
      setup_.scheme == SchemeChoice::implicit ? std::min(dt, gap * gap / (10 * flow_.viscosity)) : dt;
  const Drive drive = drive_at(time);
  const double from_level = drive.walls.pressures.magnitude() / setup_.grid.spacing(0);
  return epsilon_of(setup_.compute.precision) * duration *
         (std::ranges::max(drive.acceleration) + from_level);
}

std::array<double, axis_count> FlowEquations::shortfall_of_mean(const Velocity& velocity, double speed) {
  std::array<double, axis_count> shortfall{};
  for (int axis = 0; axis < axis_count; ++axis) {
    if (const std::optional<double> held = flow_.mean_velocity[axis])
      shortfall[axis] = *held - space_.mean(velocity[axis], speed);
  }
  return shortfall;
}

double narrowest_gap_of(const Grid& grid) {
  double gap = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.walled[axis]) gap = std::min(gap, grid.size[axis]);
  }
  return gap;
}

std::array<double, axis_count> acceleration_from(std::array<double, axis_count> force,
                                                 double pressure_difference, const Grid& grid) {
  for (int axis = 0; axis < grid.dimensions; ++axis)
    force[axis] += grid.walled[axis] ? pressure_difference / grid.size[axis] : 0;
  return force;
}

}  // namespace halocline
