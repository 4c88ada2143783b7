#include "solver/flow/flow_model.hpp"

#include <fmt/format.h>

#include "kernels/gpu.hpp"
#include "solver/fields/timer.hpp"
#include "solver/flow/carried_equations.hpp"
#include "solver/flow/carried_scalar.hpp"
#include "solver/flow/flow_warnings.hpp"

namespace halocline {
namespace {

std::unique_ptr<CarriedFields> make_carried_fields(const FlowPlan& plan, FlowEquations& flow) {
  if (const EquationPlan* equations = plan.equations())
    return std::make_unique<CarriedEquations>(*equations, flow);
  if (const TransportPlan* scalar = plan.scalar()) return std::make_unique<CarriedScalar>(*scalar, flow);
  return nullptr;
}

}  // namespace

FlowModel::FlowModel(const FlowPlan& plan, Subdomain& subdomain)
    : plan_(plan),
      setup_(plan.setup()),
      solver_(setup_, subdomain, plan.bodies()),
      meter_(setup_, solver_, plan.time_scale()),
      lines_(FlowProbes::of_all_fields(subdomain, setup_, solver_.equations().shapes(),
                                       setup_.output.line_points())),
      carried_(make_carried_fields(plan, solver_.equations())),
      stepper_(plan, solver_, carried_.get()) {}

FieldView FlowModel::field(const std::string& name) {
  if (name == pressure_guess_name) return solver_.state().pressure.view();
  for (int axis = 0; axis < setup_.grid.dimensions; ++axis) {
    if (name == face_velocity_name(axis)) return solver_.state().velocity[axis];
    if (name != velocity_name(axis)) continue;
    FieldView component = derived().at_centres[axis];
    component.location = Location::centre;
    return component;
  }
  return name == "p" ? derived().pressure.view() : carried_->model().field(name);
}

void FlowModel::attach_extras(const ExtraFields& extras) {
  if (setup_.output.extras.contains(Extra::vorticity)) vorticity_.emplace(setup_, extras);
  if (carried_) return carried_->model().attach_extras(extras);
  fill_material_numbers(solver_.space().subdomain(), solver_.equations().shapes(), extras);
}

/// This and `along_lines` call `derived` and not `make_ready`, since the outputs of the same step need the
/// derived fields too.
void FlowModel::update_extras(const Clock& now) {
  derived();
  if (vorticity_) vorticity_->update(solver_, now.time);
  if (!carried_) return;
  carried_->use_velocity(solver_.state().velocity);
  carried_->model().update_extras(now);
}

std::vector<double> FlowModel::along_lines(const std::string& field, const Clock& now) {
  const FieldView& pressure = derived().pressure.view();
  if (field == "p") return lines_.back().read(pressure, now.time);
  for (int axis = 0; axis < setup_.grid.dimensions; ++axis) {
    if (field == velocity_name(axis)) return lines_[axis].read(solver_.state().velocity[axis], now.time);
  }
  carried_->use_velocity(solver_.state().velocity);
  return carried_->model().along_lines(field, now);
}

void FlowModel::initialise() {
  derived_.reset();
  stepper_.initialise();
  is_state_complete_ = true;
}

void FlowModel::restore(const Attributes& saved) {
  derived_.reset();
  is_state_complete_ = false;
  stepper_.restore(saved);
}

StepsTaken FlowModel::advance(const Clock& from, const Schedule& schedule, Index most_steps) {
  const ProfilerRange range("advance");
  make_ready();
  return stepper_.advance(from, schedule, most_steps);
}

std::optional<StopReason> FlowModel::reason_to_stop(const Clock& now, const StateStatistics& state) {
  if (carried_) carried_->observe(state, now.time);
  return is_steady(now) ? std::optional(StopReason::steady) : std::nullopt;
}

std::optional<double> FlowModel::distance_from_steady() const {
  if (!steady_test()) return {};
  return steady_test()->is_steady() && carried_ ? carried_->model().distance_from_steady()
                                                : steady_test()->distance();
}

std::vector<double> FlowModel::diagnostics(const Clock& now, const StateStatistics& state) {
  make_ready_to_measure();
  std::vector<double> values = meter_.measure(now.time, record().dt);
  if (!carried_) return values;
  carried_->use_velocity(solver_.state().velocity);
  std::ranges::copy(carried_->model().diagnostics(now, state), std::back_inserter(values));
  return values;
}

Findings FlowModel::conclude(const Clock& now, StopReason reason) {
  make_ready_to_measure();
  Findings findings = carried_ ? carried_->model().conclude(now, reason) : Findings{};
  if (!setup_.flow.value().exact.empty()) {
    const ErrorNorms errors = meter_.errors(now.time);
    findings.lines.push_back({"flow", fmt::format("error l2 {:.3e}, max {:.3e}", errors.l2, errors.max)});
    findings.summary.add({{"flow.error.l2", errors.l2}, {"flow.error.max", errors.max}});
  }
  if (now.step > 0)
    findings.lines.push_back({"pressure", fmt::format("{:.1f} multigrid cycles a step",
                                                      static_cast<double>(record().pressure_cycles) /
                                                          static_cast<double>(now.step))});
  findings.summary.entries.push_back({"pressure_cycles", record().pressure_cycles});
  std::ranges::copy(final_warnings(now, reason), std::back_inserter(findings.warnings));
  return findings;
}

/// It repeats the first step, and drops the result. Invalid data are left for the run to report.
void FlowModel::warm_up() {
  constexpr double seconds = 0.1;
  make_ready_to_measure();
  const Subdomain& subdomain = solver_.space().subdomain();
  try {
    Timer(subdomain.backend(), subdomain.communicator(), seconds).seconds_per_call([&] {
      solver_.try_step({record().time, record().dt, record().time + record().dt});
    });
  } catch (const SharedError& error) {
    if (error.code() != ExitCode::bad_input) throw;
  }
}

double FlowModel::seconds_waited_for_halos() {
  return solver_.seconds_waited_for_halos() + (carried_ ? carried_->model().seconds_waited_for_halos() : 0);
}

/// Returns the derived fields' memory to the pool, and completes a state that was read.
void FlowModel::make_ready() {
  derived_.reset();
  if (!is_state_complete_) solver_.complete_state();
  is_state_complete_ = true;
}

void FlowModel::make_ready_to_measure() {
  make_ready();
  stepper_.update_buoyancy();
}

const FlowModel::Derived& FlowModel::derived() {
  if (derived_) return *derived_;
  make_ready_to_measure();
  FlowSpace& space = solver_.space();
  FieldPool::Loan pressure = solver_.find_forces(record().time, plan_.time_scale(), true).pressure;
  solver_.convert_for_output(pressure.view(), solver_.level_for_output(pressure.view()));
  const Derived& made = derived_.emplace(Derived{std::move(pressure), space.borrow_velocity()});
  space.run(flow::Centring{space.owned_cells(), space.grid(), solver_.state().velocity.values(),
                           made.at_centres.values()});
  return made;
}

bool FlowModel::is_steady(const Clock& now) {
  if (!steady_test() || !steady_test()->is_steady()) return false;
  const double latest = setup_.end_time_from(now, record().dt);
  if (plan_.step_choice().data().may_change({steady_test()->time(), latest}, setup_.until_steady.value()))
    return false;
  if (!carried_) return true;
  make_ready();
  carried_->use_velocity(solver_.state().velocity);
  return carried_->is_steady(now.time, latest);
}

std::vector<std::string> FlowModel::final_warnings(const Clock& now, StopReason reason) {
  std::vector<Warning> warnings{lagging_pressure_warning(setup_, solver_.equations().narrowest_gap(),
                                                         record().gross_error, record().gross_error_time)};
  if (!plan_.warns_of_long_step())
    warnings.push_back(courant_warning(setup_, record().peak_courant, record().peak_speed));
  warnings.push_back(buoyant_step_warning(setup_, record().peak_buoyant_phase));
  if (!plan_.warns_of_coarse_grid()) warnings.push_back(coarse_grid_warning(setup_, record().peak_speed));
  const double speed = std::max(record().peak_speed, solver_.equations().least_speed(now.time, record().dt));
  for (const FlowWall& wall : setup_.flow.value().walls)
    warnings.push_back(backflow_warning(
        wall, solver_.equations().walls().backflow_share(wall, solver_.state().velocity, speed)));
  for (const Range& range : carried_ ? carried_->ranges() : std::vector<Range>())
    warnings.push_back(drift_warning(setup_, range, now.step));
  if (steady_test() && reason == StopReason::end && !carried_)
    warnings.emplace_back(
        "the run reached its end before it was steady; raise the end and --resume, unless the flow never "
        "settles");
  if (steady_test() && reason == StopReason::steady && steady_test()->shortfall()) {
    warnings.emplace_back(fmt::format(
        "time.until_steady: rounding stopped the flow with up to {:.2g} of its speed still to come{}",
        steady_test()->shortfall().value(),
        setup_.compute.precision == Precision::float32 ? "; use double precision" : ""));
  }
  return given_warnings(warnings);
}

}  // namespace halocline
