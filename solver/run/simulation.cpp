#include "solver/run/simulation.hpp"

#include "io/output/snapshot_layout.hpp"
#include "solver/run/signals.hpp"

namespace halocline {
namespace {

Pacer make_pacer(const Problem& problem, const Model& model, std::optional<double> wall_time) {
  const RunSettings& setup = problem.settings();
  return Pacer({.steps_per_round = model.round_size().steps,
                .checkpoint_every = setup.checkpoint.every,
                .wall_time = wall_time,
                .snapshot_bytes = file_bytes(setup.grid, problem.fields(), setup.compute.precision)});
}

/// The end of the run for the progress meter: as a number of steps, unless dt is adaptive.
Interval expected_end(const Plan& plan, const Clock& start) {
  if (plan.problem().step_renewal_period()) return plan.settings().end;
  return {.steps = plan.schedule().forecast(start).end.step};
}

}  // namespace

Simulation::Simulation(const Parts& parts, const StartingPoint& start, std::optional<double> wall_time)
    : parts_(parts),
      inputs_(start.state.inputs),
      planned_dt_(start.state.planned_dt),
      marcher_(parts.plan, parts.model, start),
      recorder_(parts.subdomain.communicator(), parts.plan.problem(), parts.fields, start.clock,
                start.state.outputs),
      pacer_(make_pacer(parts.plan.problem(), parts.model, wall_time)),
      progress_(parts.console, parts.subdomain.grid().cell_count(), start.clock,
                expected_end(parts.plan, start.clock)),
      timings_(start.state.timings.value_or(Timings{})) {
  timings_.setup += parts_.since_launch.seconds();
}

StopReason Simulation::loop() {
  const bool is_fresh = clock().step == 0;
  StepBatch batch{.arrival = clock(), .ends_in_snapshot = is_fresh, .ends_in_row = is_fresh};
  while (true) {
    std::optional<StopReason> reason = test_state();
    if (reason == StopReason::non_finite) return *reason;
    if (marcher_.finished()) reason = reason.value_or(StopReason::end);
    const bool last = reason.has_value();
    if (!output(batch.ends_in_snapshot || last, batch.ends_in_row || last, last))
      return StopReason::non_finite;
    if (last) return *reason;
    if (batch.steps > 0) {
      if ((reason = pacer_.stop_reason())) return checkpoint() ? *reason : StopReason::non_finite;
      if (pacer_.take_checkpoint_turn(clock().step)) checkpoint();
      progress_.update(clock());
    }
    batch = advance();
  }
}

void Simulation::warm_up() {
  const Stopwatch stopwatch;
  parts_.model.warm_up();
  warm_up_wait_ = parts_.model.seconds_waited_for_halos();
  timings_.setup += stopwatch.seconds();
}

StopReason Simulation::run() {
  try {
    const StopReason reason = loop();
    recorder_.flush();
    return reason;
  } catch (const InputError& error) {
    // Some of the case's data, such as a wall's values, have proved invalid during the run. The exit code for
    // bad input promises that nothing was written, so this is reported as an ordinary failure.
    throw Error(error.what());
  }
}

Outcome Simulation::outcome(StopReason reason) {
  Outcome outcome;
  outcome.reason = reason;
  outcome.clock = clock();
  outcome.stages = marcher_.stages();
  outcome.scheme = parts_.plan.scheme_name();
  outcome.dt = marcher_.next_dt();
  if (reason != StopReason::non_finite) outcome.checksum = checksum_of(parts_.fields.statistics());
  outcome.inputs = inputs_;
  outcome.timings = timings();
  outcome.blocks = parts_.subdomain.layout().decomposition().blocks();
  outcome.fused_steps = parts_.model.round_size().fused_steps;
  return outcome;
}

StepBatch Simulation::advance() {
  const Stopwatch stopwatch;
  const StepBatch batch = marcher_.advance(pacer_.most_steps(clock().step));
  parts_.subdomain.backend().wait();
  const BatchReport report =
      parts_.subdomain.communicator().merge(BatchReport{.seconds = stopwatch.seconds(),
                                                        .elapsed = parts_.since_launch.seconds(),
                                                        .longest_write = recorder_.longest_write(),
                                                        .signalled = stop_signal_received()});
  pacer_.observe(batch.steps, report);
  timings_.stepping += report.seconds;
  timings_.steps += batch.steps;
  return batch;
}

std::optional<StopReason> Simulation::test_state() {
  if (!marcher_.has_valid_step()) return StopReason::non_finite;
  if (!marcher_.is_at_test()) return {};
  const StateStatistics state = parts_.fields.statistics();
  return all_finite(state) ? parts_.model.reason_to_stop(clock(), state) : StopReason::non_finite;
}

/// False, with nothing written, if the state is not finite.
bool Simulation::output(bool snapshot, bool row, bool last) {
  if (!snapshot && !row) return true;
  const Stopwatch stopwatch;
  const StateStatistics state = parts_.fields.statistics();
  if (all_finite(state) && row) {
    const ProfilerRange range("history");
    recorder_.add_row(clock(), parts_.model.diagnostics(clock(), state));
  }
  if (all_finite(state) && snapshot)
    recorder_.add_snapshot(clock(), state, last ? std::optional(restart_state({})) : std::nullopt);
  timings_.output += stopwatch.seconds();
  return all_finite(state);
}

/// False, with nothing written, if the state is not finite.
bool Simulation::checkpoint() {
  const Stopwatch stopwatch;
  const StateStatistics state = parts_.fields.statistics();
  if (all_finite(state)) recorder_.checkpoint(clock(), state, restart_state(timings()));
  timings_.output += stopwatch.seconds();
  return all_finite(state);
}

/// `outputs` is left empty, and the Recorder fills it in.
RestartState Simulation::restart_state(const std::optional<Timings>& timings) const {
  return {.planned_dt = planned_dt_,
          .next_dt = marcher_.next_dt(),
          .stages = marcher_.stages(),
          .outputs = {},
          .inputs = inputs_,
          .model = parts_.model.save(),
          .timings = timings};
}

Timings Simulation::timings() {
  Timings timings = timings_;
  timings.halo_wait +=
      parts_.subdomain.communicator().max(parts_.model.seconds_waited_for_halos() - warm_up_wait_);
  timings.total += parts_.since_launch.seconds();
  return timings;
}

}  // namespace halocline
