#include "solver/flow/explicit_steps.hpp"

namespace halocline {

/// The stages evaluate the equation at the start, the end and the middle of the step. So the second one's
/// pressure is the guess for the next step, and the mean of the two guesses serves for the third. Their
/// errors are of second order, and one cycle for each of the first two projections is enough.
void ExplicitFlowSteps::take_step(const FlowState& from, const StepTimes& times, FlowState& next) {
  Projector& projector = equations_.projector();
  Velocity other = equations_.space().borrow_velocity();
  const FieldView& old_pressure = from.pressure.view();
  const FieldView& new_pressure = next.pressure.view();
  const double least_speed = equations_.least_speed(times.start, times.length);

  const auto take_stage = [&](double share, const Velocity& source, const FieldView& pressure, double time,
                              double next_time, const Velocity& target) {
    const double gain = share * times.length;
    const flow::MomentumFactors factors{
        .share = share, .advection = gain, .viscosity = gain * equations_.flow().viscosity, .forcing = gain};
    Projector::Task task = equations_.take_stage_to_project(
        {factors, from.velocity, source, {old_pressure, pressure}, from.driving_force, time, next_time, gain},
        target);
    task.least_speed = least_speed;
    return task;
  };
  // A wall that jumps gives the pressure an impulse, which leaves the next guess far off.
  const auto project_early = [&](Velocity& velocity, Velocity& spare, const Projector::Task& task) {
    if (!equations_.flow().walls_change() && !equations_.setup().physics.sliding_changes())
      return projector.project_roughly(velocity, task);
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
  const auto [maxima, impulse] =
      equations_.held_mean().project(next.velocity, other, task, equations_.flow().mean_velocity,
                                     from.speed(), {{new_pressure, new_pressure, 1 / next.correction_time}});
  next.maxima = maxima;
  for (int axis = 0; axis < axis_count; ++axis)
    next.driving_force[axis] = from.driving_force[axis] + impulse[axis] / next.correction_time;
}

}  // namespace halocline
