#include "solver/simulation.hpp"

#include "solver/signals.hpp"
#include "solver/timer.hpp"

namespace halocline {
namespace {

/// Between outputs, the field is checked at multiples of this step, which are the same in every run.
constexpr Index finite_check_period = 16384;

constexpr double warm_up_seconds = 0.1;

}  // namespace

Simulation::Simulation(const Parts& parts, const StartingPoint& start, std::optional<double> wall_time)
    : parts_(parts),
      schedule_(parts.plan.schedule),
      clock_(start.clock),
      initial_checksum_(start.state.initial_checksum),
      recorder_(parts.communicator, parts.setup, parts.field, start.clock, start.state),
      pacer_({.depth = parts.stepper.depth(),
              .checkpoint_every = parts.setup.checkpoint.every,
              .wall_time = wall_time,
              .snapshot_bytes = Field::bytes(parts.setup.grid.box(), parts.setup.compute.precision)}),
      progress_(parts.console, parts.setup.grid.cell_count(), clock_.step,
                schedule_.forecast(clock_).end.step),
      timings_(start.state.timings.value_or(Timings{})) {
  timings_.setup += parts.since_launch.seconds();
}

void Simulation::warm_up() {
  const Stopwatch stopwatch;
  Stepper& stepper = parts_.stepper;
  const DiffusionNumbers numbers = parts_.plan.equation.numbers(schedule_.dt());
  for (int steps = 1; steps < stepper.depth(); ++steps) stepper.rehearse(steps, numbers);
  Timer(parts_.backend, parts_.communicator, warm_up_seconds).seconds_per_call([&] {
    stepper.rehearse(stepper.depth(), numbers);
  });
  warm_up_wait_ = stepper.seconds_waited_for_halos();
  timings_.setup += stopwatch.seconds();
}

StopReason Simulation::loop() {
  if ((clock_.step == 0 || schedule_.finished(clock_)) && !recorder_.has_output(clock_.step)) output();
  while (!schedule_.finished(clock_)) {
    const Index most_steps =
        std::min(pacer_.most_steps(clock_.step), steps_to_multiple(clock_.step, finite_check_period));
    const Leg leg = schedule_.next_leg(clock_, most_steps);
    advance(leg);
    if (clock_.step % finite_check_period == 0 && !parts_.field.survey().finite())
      return StopReason::non_finite;
    if (leg.ends_in_output && !output()) return StopReason::non_finite;
    if (schedule_.finished(clock_)) break;
    if (const std::optional<StopReason> reason = pacer_.stop_reason())
      return checkpoint() ? *reason : StopReason::non_finite;
    if (pacer_.take_checkpoint_turn(clock_.step)) checkpoint();
    progress_.update(clock_);
  }
  return StopReason::end;
}

Outcome Simulation::run() {
  Outcome outcome;
  outcome.reason = loop();
  recorder_.flush();
  if (outcome.reason != StopReason::non_finite) outcome.checksum = parts_.field.survey().checksum();
  // An interrupted run has no time to spare for evaluating the exact solution.
  if (outcome.reason == StopReason::end) outcome.errors = recorder_.errors(clock_);
  outcome.clock = clock_;
  outcome.dt = schedule_.dt();
  outcome.initial_checksum = initial_checksum_;
  outcome.timings = timings();
  outcome.blocks = parts_.plan.layout.decomposition().blocks();
  outcome.fused_steps = parts_.stepper.depth();
  return outcome;
}

void Simulation::advance(const Leg& leg) {
  const Stopwatch stopwatch;
  parts_.stepper.advance(leg.steps, parts_.plan.equation.numbers(leg.dt));
  parts_.backend.wait();
  const LegReport report = parts_.communicator.merge(LegReport{.seconds = stopwatch.seconds(),
                                                               .elapsed = parts_.since_launch.seconds(),
                                                               .longest_write = recorder_.longest_write(),
                                                               .signalled = stop_signal_received()});
  pacer_.observe(leg.steps, report);
  timings_.stepping += report.seconds;
  timings_.steps += leg.steps;
  clock_ = leg.arrival;
}

/// False, with nothing written, if the field is not finite.
bool Simulation::output() {
  const Stopwatch stopwatch;
  const Survey survey = parts_.field.survey();
  if (survey.finite()) recorder_.output(clock_, survey, schedule_.finished(clock_));
  timings_.output += stopwatch.seconds();
  return survey.finite();
}

/// False, with nothing written, if the field is not finite.
bool Simulation::checkpoint() {
  const Stopwatch stopwatch;
  const Survey survey = parts_.field.survey();
  if (survey.finite()) recorder_.checkpoint(clock_, survey, timings());
  timings_.output += stopwatch.seconds();
  return survey.finite();
}

Timings Simulation::timings() {
  Timings timings = timings_;
  timings.halo_wait += parts_.communicator.max(parts_.stepper.seconds_waited_for_halos() - warm_up_wait_);
  timings.total += parts_.since_launch.seconds();
  return timings;
}

}  // namespace halocline
