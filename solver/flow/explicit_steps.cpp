#include "solver/flow/explicit_steps.hpp"

namespace halocline {

/// The stages evaluate the equation at the start, the end and the middle of the step. So the second one's
/// pressure is the guess for the next step, and the mean of the two guesses serves for the third. Their
/// errors are of second order, and one cycle for each of the first two projections is enough.
void ExplicitFlowSteps::take_step(const FlowState& from, const StepTimes& times, FlowState& next) {
  Projector& projector = equations_.projector();
  FlowWalls& walls = equations_.walls();
  Velocity other = equations_.space().borrow_velocity();
  const FieldView& old_pressure = from.pressure.view();
  const FieldView& new_pressure = next.pressure.view();
  const double least_speed = equations_.least_speed(times.start, times.length);

  const auto take_stage = [&](double share, const Velocity& source, const FieldView& pressure, double time,
                              double next_time, const Velocity& target) {
    const double gain = share * times.length;
    const flow::MomentumFactors factors{
        .share = share, .advection = gain, .viscosity = gain * equations_.flow().viscosity, .forcing = gain};
    const flow::WallTables next_walls = walls.at(next_time).tables;
    Projector::Task task = equations_.take_stage_to_project(
        {factors, from.velocity, source, {old_pressure, pressure}, from.driving_force, time, next_walls},
        target);
    task.least_speed = least_speed;
    return task;
  };
  // A wall that jumps gives the pressure an impulse, which leaves the next guess far off.
  const auto project_early = [&](Velocity& velocity, Velocity& spare, const Projector::Task& task) {
    if (!equations_.flow().walls_change()) return projector.project_roughly(velocity, task);
    projector.project(velocity, spare, task);
  };

  project_early(next.velocity, other,
                take_stage(1, from.velocity, old_pressure, times.start, times.end, next.velocity));

  constexpr double second_share = 1.0 / 4;
  Projector::Task task =
      take_stage(second_share, next.velocity, old_pressure, times.end, times.middle(), other);
  task.pressure = {old_pressure, new_pressure, 1 / (second_share * next.correction_time)};
  project_early(other, next.velocity, task);

  task = take_stage(2.0 / 3, other, new_pressure, times.middle(), times.end, next.velocity);
  task.added = equations_.shortfall_of_mean(next.velocity, from.speed());
  next.maxima = projector.project(next.velocity, other, task);
  for (int axis = 0; axis < axis_count; ++axis)
    next.driving_force[axis] = from.driving_force[axis] + task.added[axis] / next.correction_time;
}

}  // namespace halocline
