#include "solver/flow/flow_model.hpp"

#include <fmt/format.h>

#include "kernels/gpu.hpp"
#include "solver/fields/timer.hpp"
#include "solver/flow/flow_warnings.hpp"

namespace halocline {
namespace {

constexpr Index stages_per_flow_step = 3;
constexpr Index short_test_period = 16;

std::string driving_force_name(int axis) { return std::string("driving_force_") + axis_names[axis]; }

}  // namespace

FlowModel::FlowModel(const FlowPlan& plan, Subdomain& subdomain)
    : plan_(plan),
      setup_(plan.setup()),
      solver_(setup_, subdomain),
      meter_(setup_, solver_, plan.time_scale()) {
  if (const TransportPlan* scalar = plan.scalar()) scalar_.emplace(*scalar, solver_.equations());
}

FieldView FlowModel::field(const std::string& name) {
  if (name == "u") return scalar_.value().model().field(name);
  if (name == pressure_guess_name) return solver_.state().pressure.view();
  for (int axis = 0; axis < setup_.grid.dimensions; ++axis) {
    if (name == face_velocity_name(axis)) return solver_.state().velocity[axis];
    if (name != velocity_name(axis)) continue;
    FieldView component = derived().at_centres[axis];
    component.location = Location::centre;
    return component;
  }
  return derived().pressure.view();
}

void FlowModel::initialise() {
  derived_.reset();
  solver_.initialise(plan_.time_scale());
  is_state_complete_ = true;
  if (scalar_) scalar_->initialise();
  if (setup_.until_steady) steady_test_.emplace(setup_, plan_.duration());
  record_ = {.peak_speed = solver_.state().speed()};
  blow_up_.reset();
  choose_step();
}

Attributes FlowModel::save() const {
  const FlowState& state = solver_.state();
  Attributes saved = scalar_ ? scalar_->save() : Attributes{};
  saved.entries.insert(saved.entries.end(), {{"flow_time", record_.time},
                                             {"flow_dt", record_.dt},
                                             {"peak_speed", record_.peak_speed},
                                             {"peak_courant", record_.peak_courant},
                                             {"pressure_cycles", record_.pressure_cycles},
                                             {"gross_error", record_.gross_error},
                                             {"gross_error_time", record_.gross_error_time},
                                             {"correction_time", state.correction_time}});
  for (int axis = 0; axis < axis_count; ++axis)
    saved.entries.push_back({driving_force_name(axis), state.driving_force[axis]});
  if (steady_test_) steady_test_->save(saved);
  return saved;
}

void FlowModel::restore(const Attributes& saved) {
  derived_.reset();
  is_state_complete_ = false;
  record_ = {.time = saved.get<double>("flow_time"),
             .dt = saved.get<double>("flow_dt"),
             .peak_speed = saved.get<double>("peak_speed"),
             .peak_courant = saved.get<double>("peak_courant"),
             .pressure_cycles = saved.get<Index>("pressure_cycles"),
             .gross_error = saved.get<double>("gross_error"),
             .gross_error_time = saved.get<double>("gross_error_time")};
  FlowState& state = solver_.state();
  state.correction_time = saved.get<double>("correction_time");
  for (int axis = 0; axis < axis_count; ++axis)
    state.driving_force[axis] = saved.get<double>(driving_force_name(axis));
  if (scalar_) scalar_->restore(saved);
  if (steady_test_) steady_test_->restore(saved);
}

/// If the data prove invalid, the batch ends at the last good step, and the next call fails.
StepsTaken FlowModel::advance(const Clock& from, const Schedule& schedule, Index most_steps) {
  const ProfilerRange range("advance");
  make_ready();
  const StepBatch whole = schedule.next_batch(from, most_steps);
  Index taken = 0;
  for (; taken < whole.steps && !blow_up_; ++taken) {
    const bool is_last = taken + 1 == whole.steps;
    const double end =
        is_last ? whole.arrival.time
                : whole.anchor_time + static_cast<double>(whole.steps_since_anchor + taken + 1) * whole.dt;
    try {
      take_step({record_.time, whole.dt, end}, from.step + taken + 1,
                {is_last && whole.ends_in_snapshot, is_last && whole.ends_in_row});
    } catch (const SharedError& error) {
      if (taken == 0 || error.code() != ExitCode::bad_input) throw;
      break;
    }
  }
  return {schedule.next_batch(from, taken), stages_per_flow_step * taken};
}

/// A step finds for itself whether the flow is finite.
Index FlowModel::steps_to_next_test(Index step) const {
  constexpr Index long_test_period = 4096;
  return steps_to_multiple(step, scalar_ || steady_test_ ? short_test_period : long_test_period);
}

std::optional<StopReason> FlowModel::reason_to_stop(const Clock& now, const StateStatistics& state) {
  if (scalar_) scalar_->observe(state.front(), now.time);
  return is_steady(now) ? std::optional(StopReason::steady) : std::nullopt;
}

std::optional<double> FlowModel::distance_from_steady() const {
  if (!steady_test_) return {};
  return steady_test_->is_steady() && scalar_ ? scalar_->model().distance_from_steady()
                                              : steady_test_->distance();
}

std::vector<double> FlowModel::diagnostics(const Clock& now, const StateStatistics& state) {
  make_ready();
  std::vector<double> values = meter_.measure(now.time, record_.dt);
  if (!scalar_) return values;
  scalar_->use_velocity(solver_.state().velocity);
  std::ranges::copy(scalar_->model().diagnostics(now, state), std::back_inserter(values));
  return values;
}

Findings FlowModel::conclude(const Clock& now, StopReason reason) {
  make_ready();
  Findings findings = scalar_ ? scalar_->model().conclude(now, reason) : Findings{};
  if (!setup_.flow.value().exact.empty()) {
    const ErrorNorms errors = meter_.errors(now.time);
    findings.lines.push_back({"flow", fmt::format("error l2 {:.3e}, max {:.3e}", errors.l2, errors.max)});
    findings.summary.entries.insert(findings.summary.entries.end(),
                                    {{"flow.error.l2", errors.l2}, {"flow.error.max", errors.max}});
  }
  if (now.step > 0)
    findings.lines.push_back({"pressure", fmt::format("{:.1f} multigrid cycles a step",
                                                      static_cast<double>(record_.pressure_cycles) /
                                                          static_cast<double>(now.step))});
  findings.summary.entries.push_back({"pressure_cycles", record_.pressure_cycles});
  std::ranges::copy(final_warnings(now, reason), std::back_inserter(findings.warnings));
  return findings;
}

/// It repeats the first step, and drops the result. Invalid data are left for the run to report.
void FlowModel::warm_up() {
  constexpr double seconds = 0.1;
  make_ready();
  const Subdomain& subdomain = solver_.space().subdomain();
  try {
    Timer(subdomain.backend(), subdomain.communicator(), seconds).seconds_per_call([&] {
      solver_.try_step({record_.time, record_.dt, record_.time + record_.dt});
    });
  } catch (const SharedError& error) {
    if (error.code() != ExitCode::bad_input) throw;
  }
}

double FlowModel::seconds_waited_for_halos() {
  return solver_.seconds_waited_for_halos() + (scalar_ ? scalar_->model().seconds_waited_for_halos() : 0);
}

/// Returns the derived fields' memory to the pool, and completes a state that was read.
void FlowModel::make_ready() {
  derived_.reset();
  if (!is_state_complete_) solver_.complete_state();
  is_state_complete_ = true;
}

const FlowModel::Derived& FlowModel::derived() {
  if (derived_) return *derived_;
  make_ready();
  FlowSpace& space = solver_.space();
  FieldPool::Loan pressure = solver_.find_forces(record_.time, plan_.time_scale(), true).pressure;
  solver_.convert_for_output(pressure.view());
  const Derived& made = derived_.emplace(Derived{std::move(pressure), space.borrow_velocity()});
  space.run(flow::Centring{space.owned_cells(), space.grid(), solver_.state().velocity.values(),
                           made.at_centres.values()});
  return made;
}

/// Nothing changes until all the step's data have proved valid.
void FlowModel::take_step(const StepTimes& times, Index number, const DueOutputs& outputs) {
  const Index cycles_before = solver_.equations().projector().cycles();
  FlowState& state = solver_.state();
  FlowState next = solver_.try_step(times);
  if (has_blown_up(next, times)) {
    blow_up_ = describe_blow_up(setup_, solver_.space().subdomain(), state, times.length);
    return;
  }
  if (scalar_) scalar_->advance(state, next, times, outputs.snapshot && setup_.dt);
  record_.time = times.end;
  record_.pressure_cycles += solver_.equations().projector().cycles() - cycles_before;
  record_.peak_speed = std::max(record_.peak_speed, next.speed());
  record_.peak_courant =
      std::max(record_.peak_courant, next.maxima[flow::Maxima::courant_rate] * times.length);
  if (steady_test_) test_steadiness(next, times, number);
  if (const double error = solver_.scheme().gross_error().value_or(0);
      (outputs.snapshot || outputs.row) && error > record_.gross_error) {
    record_.gross_error = error;
    record_.gross_error_time = times.end;
  }
  state.swap(next);
  choose_step();
}

/// A flow that is far beyond its limit overflows within a few steps, by when the place can no longer be told.
bool FlowModel::has_blown_up(const FlowState& next, const StepTimes& times) const {
  const double dt = times.length;
  constexpr double hopeless_courant = 20;
  constexpr double most_scalar_steps = 1e5;
  if (!next.maxima.are_finite() ||
      (scalar_ && scalar_->steps_for(solver_.state(), next, times) > most_scalar_steps))
    return true;
  const double courant = next.maxima[flow::Maxima::courant_rate] * dt;
  return courant > hopeless_courant && next.speed() > 2 * solver_.state().speed() &&
         solver_.state().maxima[flow::Maxima::courant_rate] * dt > Flow::most_courant &&
         courant_warning(setup_, courant, next.speed());
}

/// A step that an output has cut short is no measure of the rate, so the next one stands in for it.
void FlowModel::test_steadiness(const FlowState& next, const StepTimes& times, Index number) {
  constexpr double roundings = 8;
  const Index steps_late = number % short_test_period;
  const bool is_due = steps_late == 0 || (steps_late == 1 && steady_test_.value().time() != times.start);
  if (!is_due || times.length < next.correction_time) return;
  const FlowEquations::Drive drive = solver_.equations().drive_at(times.end);
  const double forces = std::ranges::max(drive.acceleration);
  const auto cells_across = static_cast<double>(std::ranges::max(setup_.grid.cells));
  const double pushed = setup_.scheme == SchemeChoice::implicit ? 0 : times.length * forces * cells_across;
  steady_test_.value().observe(
      {.change = solver_.space().survey(next.velocity, solver_.state().velocity)[flow::Maxima::change],
       .length = times.length,
       .time = times.end,
       .scale = record_.peak_speed,
       .round_off = roundings * epsilon_of(setup_.compute.precision) * std::max(next.speed(), pushed),
       .is_stirred = drive.walls.speed > 0});
}

void FlowModel::choose_step() {
  if (setup_.dt) {
    record_.dt = *setup_.dt;
    return;
  }
  const FlowEquations::Drive drive = solver_.equations().drive_at(record_.time);
  const double courant_rate =
      std::max(solver_.state().maxima[flow::Maxima::courant_rate], drive.walls.courant_rate);
  record_.dt = plan_.step_choice().next_step({record_.time, courant_rate, drive.acceleration, record_.dt});
  if (record_.dt * 10 * Schedule::max_steps < record_.time)
    blow_up_ = describe_vanishing_step(setup_, solver_.space().subdomain(), solver_.state(), record_.dt);
}

bool FlowModel::is_steady(const Clock& now) {
  if (!steady_test_ || !steady_test_->is_steady()) return false;
  const double latest = setup_.end.time.value_or(
      now.time + static_cast<double>(setup_.end.steps.value_or(0) - now.step) * record_.dt);
  if (plan_.step_choice().data().may_change({steady_test_->time(), latest}, setup_.until_steady.value()))
    return false;
  if (!scalar_) return true;
  make_ready();
  scalar_->use_velocity(solver_.state().velocity);
  return scalar_->model().is_steady(now.time);
}

std::vector<std::string> FlowModel::final_warnings(const Clock& now, StopReason reason) {
  std::vector<Warning> warnings{
      lagging_pressure_warning(setup_, record_.gross_error, record_.gross_error_time)};
  if (!plan_.warns_of_long_step())
    warnings.push_back(courant_warning(setup_, record_.peak_courant, record_.peak_speed));
  if (!plan_.warns_of_coarse_grid()) warnings.push_back(coarse_grid_warning(setup_, record_.peak_speed));
  const double speed = std::max(record_.peak_speed, solver_.equations().least_speed(now.time, record_.dt));
  for (const FlowWall& wall : setup_.flow.value().walls)
    warnings.push_back(backflow_warning(
        wall, solver_.equations().walls().backflow_share(wall, solver_.state().velocity, speed)));
  if (scalar_) warnings.push_back(drift_warning(setup_, scalar_->model().range(), now.step));
  if (steady_test_ && reason == StopReason::end && !scalar_)
    warnings.emplace_back(
        "the run reached its end before it was steady; raise the end and --resume, unless the flow never "
        "settles");
  if (steady_test_ && reason == StopReason::steady && steady_test_->shortfall()) {
    warnings.emplace_back(fmt::format(
        "time.until_steady: rounding stopped the flow with up to {:.2g} of its speed still to come{}",
        steady_test_->shortfall().value(),
        setup_.compute.precision == Precision::float32 ? "; use double precision" : ""));
  }
  return given_warnings(warnings);
}

}  // namespace halocline
