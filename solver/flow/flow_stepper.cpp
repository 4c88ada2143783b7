#include "solver/flow/flow_stepper.hpp"

#include "solver/flow/flow_warnings.hpp"

namespace halocline {
namespace {

constexpr Index short_test_period = 16;

}  // namespace

FlowStepper::FlowStepper(const FlowPlan& plan, FlowSolver& solver, CarriedFields* carried)
    : plan_(plan), setup_(plan.setup()), solver_(solver), carried_(carried) {
  reset_steady_test();
}

void FlowStepper::initialise() {
  if (carried_ != nullptr) carried_->initialise();
  BuoyantFields* const buoyancy = solver_.equations().buoyancy();
  if (buoyancy != nullptr) {
    buoyancy->start_from(carried_field(), solver_.equations().fluid_share());
    buoyancy->follow(carried_field());
  }
  solver_.initialise(plan_.time_scale());
  reset_steady_test();
  record_ = {.peak_speed = solver_.state().speed()};
  if (buoyancy != nullptr) record_.buoyancy = buoyancy->greatest();
  blow_up_.reset();
  choose_step(0);
}

Attributes FlowStepper::save() const {
  Attributes saved = carried_ != nullptr ? carried_->save() : Attributes{};
  record_.save(solver_, saved);
  if (steady_test_) steady_test_->save(saved);
  return saved;
}

void FlowStepper::restore(const Attributes& saved) {
  record_ = FlowRecord::restore(saved, solver_);
  if (carried_ != nullptr) carried_->restore(saved);
  if (steady_test_) steady_test_->restore(saved);
}

/// An automatic step that proves too long is taken again. Such a batch has only one step.
StepsTaken FlowStepper::advance(const Clock& from, const Schedule& schedule, Index most_steps) {
  for (Schedule own = schedule;; own = schedule.with_step(record_.dt)) {
    const Index taken = take_batch(own.next_batch(from, most_steps), from.step + 1);
    if (taken > 0 || blow_up())
      return {own.next_batch(from, std::max<Index>(taken, 1)), stages_per_flow_step * taken};
  }
}

/// Returns the steps that it has taken. If the data prove invalid, the batch ends at the last good step, and
/// the next call fails.
Index FlowStepper::take_batch(const StepBatch& batch, Index first_number) {
  Index taken = 0;
  for (; taken < batch.steps && !blow_up(); ++taken) {
    const bool is_last = taken + 1 == batch.steps;
    const double end =
        is_last ? batch.arrival.time
                : batch.anchor_time + static_cast<double>(batch.steps_since_anchor + taken + 1) * batch.dt;
    try {
      if (!take_step({record_.time, batch.dt, end}, first_number + taken,
                     {is_last && batch.ends_in_snapshot, is_last && batch.ends_in_row}))
        break;
    } catch (const SharedError& error) {
      if (carried_ != nullptr) carried_->take_back();
      if (taken == 0 || error.code() != ExitCode::bad_input) throw;
      break;
    }
  }
  return taken;
}

/// Each step checks that the flow is finite, so only carried fields and the steady test need frequent tests.
Index FlowStepper::steps_to_next_test(Index step) const {
  constexpr Index long_test_period = 4096;
  return steps_to_multiple(step, carried_ != nullptr || steady_test_ ? short_test_period : long_test_period);
}

std::optional<std::string> FlowStepper::blow_up() const {
  return blow_up_ || carried_ == nullptr ? blow_up_ : carried_->model().blow_up();
}

void FlowStepper::update_buoyancy() {
  if (BuoyantFields* buoyancy = solver_.equations().buoyancy()) buoyancy->follow(carried_field());
}

void FlowStepper::reset_steady_test() {
  if (setup_.until_steady) steady_test_.emplace(setup_, plan_.duration(), solver_.equations().pore_time());
}

BuoyantFields::FieldOfName FlowStepper::carried_field() {
  return [this](const std::string& name) { return carried_->model().field(name); };
}

/// Returns false if the step must be taken again, with a new dt. One that blows up counts as taken.
bool FlowStepper::take_step(const StepTimes& times, Index number, const DueOutputs& outputs) {
  if (carried_ != nullptr) carried_->remember();
  std::optional<FlowState> next = advance_together(times, outputs.snapshot && setup_.dt);
  if (!next) {
    if (carried_ != nullptr) carried_->take_back();
    return blow_up_.has_value();
  }
  record_step(*next, times, outputs);
  if (steady_test_) test_steadiness(*next, times, number);
  solver_.state().swap(*next);
  choose_step(record_.dt);
  return true;
}

/// A field that acts on the flow takes half of its step before the flow's, and half after it (Strang, 1968).
/// That is of second order, and neither feeds nor damps a buoyant wave. Any other follows the flow.
std::optional<FlowState> FlowStepper::advance_together(const StepTimes& times, bool is_judged) {
  const FlowState& state = solver_.state();
  const bool is_buoyant = setup_.flow.value().is_buoyant();
  if (is_buoyant && !find_buoyancy_half_way(times)) return {};
  const Index cycles_before = solver_.equations().projector().cycles();
  FlowState next = solver_.try_step(times);
  const Index cycles = solver_.equations().projector().cycles() - cycles_before;
  if (has_blown_up(next, times)) {
    blow_up_ = describe_blow_up(setup_, solver_.space().subdomain(), state, times.length);
    return {};
  }
  if (carried_ != nullptr)
    carried_->advance(is_buoyant ? next : state, next, is_buoyant ? times.second_half() : times, is_judged);
  record_.pressure_cycles += cycles;
  return next;
}

/// Returns false, with a new dt, if the step is far too long for that buoyancy.
bool FlowStepper::find_buoyancy_half_way(const StepTimes& times) {
  BuoyantFields& buoyancy = *solver_.equations().buoyancy();
  buoyancy.begin_step(carried_field());
  carried_->advance(solver_.state(), solver_.state(), times.first_half(), false);
  buoyancy.follow_through_step(carried_field(), times);
  StepChoice::Situation half_way = situation(0);
  for (int axis = 0; axis < axis_count; ++axis)
    half_way.acceleration[axis] = std::max(buoyancy.greatest()[axis] - record_.buoyancy[axis], 0.0);
  if (setup_.dt || !plan_.step_choice().is_overtaken(half_way, times.length)) return true;
  choose_step(0);
  record_.dt = std::clamp(record_.dt, times.length / 16, times.length / 2);
  return false;
}

void FlowStepper::record_step(const FlowState& next, const StepTimes& times, const DueOutputs& outputs) {
  record_.time = times.end;
  record_.peak_speed = std::max(record_.peak_speed, next.speed());
  record_.peak_courant =
      std::max(record_.peak_courant, next.maxima[flow::Maxima::courant_rate] * times.length);
  if (const double error = solver_.scheme().gross_error().value_or(0);
      (outputs.snapshot || outputs.row) && error > record_.gross_error) {
    record_.gross_error = error;
    record_.gross_error_time = times.end;
  }
  if (const BuoyantFields* buoyancy = solver_.equations().buoyancy()) {
    record_.buoyancy = buoyancy->greatest();
    record_.peak_buoyant_phase =
        std::max(record_.peak_buoyant_phase, times.length * solver_.equations().buoyancy_rate());
  }
}

/// A flow that is far beyond its Courant limit counts as blown up at once. It would overflow within a few
/// steps, and the run could then no longer say where that began.
bool FlowStepper::has_blown_up(const FlowState& next, const StepTimes& times) const {
  const double dt = times.length;
  constexpr double hopeless_courant = 20;
  constexpr double most_scalar_steps = 1e5;
  if (!next.maxima.are_finite() ||
      (carried_ != nullptr && carried_->steps_for(solver_.state(), next, times) > most_scalar_steps))
    return true;
  const double courant = next.maxima[flow::Maxima::courant_rate] * dt;
  return courant > hopeless_courant && next.speed() > 2 * solver_.state().speed() &&
         solver_.state().maxima[flow::Maxima::courant_rate] * dt > Flow::most_courant &&
         courant_warning(setup_, courant, next.speed());
}

/// A step that an output has cut short is no measure of the rate, so the next one stands in for it.
void FlowStepper::test_steadiness(const FlowState& next, const StepTimes& times, Index number) {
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

StepChoice::Situation FlowStepper::situation(double last_step) {
  const FlowEquations::Drive drive = solver_.equations().drive_at(record_.time);
  return {record_.time,
          std::max(solver_.state().maxima[flow::Maxima::courant_rate], drive.walls.courant_rate),
          drive.acceleration, last_step, solver_.equations().buoyancy_rate()};
}

void FlowStepper::choose_step(double last_step) {
  if (setup_.dt) {
    record_.dt = *setup_.dt;
    return;
  }
  record_.dt = plan_.step_choice().next_step(situation(last_step));
  if (record_.dt * 10 * Schedule::max_steps < record_.time)
    blow_up_ = describe_vanishing_step(setup_, solver_.space().subdomain(), solver_.state(), record_.dt);
}

}  // namespace halocline
