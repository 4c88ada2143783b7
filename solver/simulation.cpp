#include "solver/simulation.hpp"

#include "solver/signals.hpp"
#include "solver/steady_state.hpp"

namespace halocline {
namespace {

/// Between outputs, the field is checked at multiples of this step, which are the same in every run.
Index finite_check_period(Scheme scheme) { return scheme == Scheme::rkl2 ? 1 : 16384; }

}  // namespace

Simulation::Simulation(const Parts& parts, const StartingPoint& start, std::optional<double> wall_time)
    : block_(parts.block),
      plan_(parts.plan),
      since_launch_(parts.since_launch),
      clock_(start.clock),
      start_state_(start.state),
      integrator_(block_, plan_, start.state.course),
      recorder_(block_, start.clock, start.state),
      pacer_({.depth = integrator_.steps_per_round(),
              .checkpoint_every = block_.setup.checkpoint.every,
              .wall_time = wall_time,
              .snapshot_bytes = Field::bytes(block_.setup.grid.box(), block_.setup.compute.precision)}),
      progress_(parts.console, block_.setup.grid.cell_count(), clock_,
                block_.setup.controls_error() ? block_.setup.end
                                              : Interval{.steps = plan_.schedule.forecast(clock_).end.step}),
      timings_(start.state.timings.value_or(Timings{})) {
  timings_.setup += since_launch_.seconds();
}

StopReason Simulation::loop() {
  Leg leg{.arrival = clock_, .ends_in_snapshot = clock_.step == 0, .ends_in_row = clock_.step == 0};
  while (true) {
    std::optional<StopReason> reason = test_field();
    if (reason == StopReason::non_finite) return *reason;
    if (plan_.schedule.finished(clock_)) reason = reason.value_or(StopReason::end);
    const bool last = reason.has_value();
    if (!output(leg.ends_in_snapshot || last, leg.ends_in_row || last, last)) return StopReason::non_finite;
    if (last) return *reason;
    if (leg.steps > 0) {
      if ((reason = pacer_.stop_reason())) return checkpoint() ? *reason : StopReason::non_finite;
      if (pacer_.take_checkpoint_turn(clock_.step)) checkpoint();
      progress_.update(clock_);
    }
    leg = advance();
  }
}

void Simulation::warm_up() {
  const Stopwatch stopwatch;
  integrator_.warm_up();
  warm_up_wait_ = block_.stepper.seconds_waited_for_halos();
  timings_.setup += stopwatch.seconds();
}

Outcome Simulation::run() {
  Outcome outcome;
  try {
    outcome.reason = loop();
  } catch (const InputError& error) {
    // A wall's data have gone bad. By now files are written, which the exit code for bad input would deny.
    throw Error(error.what());
  }
  recorder_.flush();
  if (outcome.reason != StopReason::non_finite) outcome.checksum = block_.field.survey().checksum();
  // An interrupted run has no time to spare for evaluating the exact solution.
  if (is_done(outcome.reason)) outcome.errors = recorder_.errors(clock_);
  outcome.clock = clock_;
  outcome.stages = integrator_.course().stages;
  outcome.dt = integrator_.course().next_dt;
  outcome.initial_checksum = start_state_.initial_checksum;
  outcome.input_checksums = start_state_.input_checksums;
  outcome.timings = timings();
  outcome.blocks = block_.blocks;
  outcome.fused_steps = block_.fused_steps();
  return outcome;
}

Leg Simulation::advance() {
  const Scheme scheme = block_.setup.scheme;
  Index most_steps =
      std::min(pacer_.most_steps(clock_.step), steps_to_multiple(clock_.step, finite_check_period(scheme)));
  if (block_.setup.until_steady) most_steps = std::min(most_steps, steps_to_steady_test(scheme, clock_.step));

  const Stopwatch stopwatch;
  const Leg leg = integrator_.advance(clock_, most_steps);
  block_.backend.wait();
  const LegReport report = block_.communicator.merge(LegReport{.seconds = stopwatch.seconds(),
                                                               .elapsed = since_launch_.seconds(),
                                                               .longest_write = recorder_.longest_write(),
                                                               .signalled = stop_signal_received()});
  pacer_.observe(leg.steps, report);
  timings_.stepping += report.seconds;
  timings_.steps += leg.steps;
  clock_ = leg.arrival;
  return leg;
}

/// The tests that can end a run. Each falls on fixed steps, and repeating one after a resume changes nothing.
std::optional<StopReason> Simulation::test_field() {
  const Case& setup = block_.setup;
  const bool tests_steady = setup.until_steady && is_steady_test_step(setup.scheme, clock_.step);
  if (!tests_steady && clock_.step % finite_check_period(setup.scheme) != 0) return {};
  const Survey survey = block_.field.survey();
  if (!survey.finite()) return StopReason::non_finite;
  integrator_.note_range(survey, clock_.time);
  if (tests_steady && is_steady(block_, plan_, integrator_.course().range, clock_.time))
    return StopReason::steady;
  return {};
}

/// False, with nothing written, if the field is not finite.
bool Simulation::output(bool snapshot, bool row, bool last) {
  if (!snapshot && !row) return true;
  const Stopwatch stopwatch;
  const Survey survey = block_.field.survey();
  if (survey.finite() && row) recorder_.add_row(clock_, survey);
  if (survey.finite() && snapshot)
    recorder_.add_snapshot(clock_, survey, last ? std::optional(integrator_.course()) : std::nullopt);
  timings_.output += stopwatch.seconds();
  return survey.finite();
}

/// False, with nothing written, if the field is not finite.
bool Simulation::checkpoint() {
  const Stopwatch stopwatch;
  const Survey survey = block_.field.survey();
  if (survey.finite()) recorder_.checkpoint(clock_, survey, integrator_.course(), timings());
  timings_.output += stopwatch.seconds();
  return survey.finite();
}

Timings Simulation::timings() {
  Timings timings = timings_;
  timings.halo_wait += block_.communicator.max(block_.stepper.seconds_waited_for_halos() - warm_up_wait_);
  timings.total += since_launch_.seconds();
  return timings;
}

}  // namespace halocline
