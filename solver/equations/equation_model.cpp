#include "solver/equations/equation_model.hpp"

#include <fmt/format.h>

#include "physics/equations/cell_balance.hpp"
#include "solver/equations/schemes/steady_search.hpp"
#include "solver/fields/timer.hpp"
#include "solver/transport/scalar_plan.hpp"
#include "solver/transport/schemes/short_steps.hpp"

namespace halocline {
namespace {

std::deque<Medium> media_of(const EquationPlan& plan, const Communicator& communicator) {
  return communicator.together([&] {
    std::deque<Medium> media;
    for (const CaseAnalysis& analysis : plan.analyses())
      media.emplace_back(*analysis.materials, analysis.flow.diversion.get());
    return media;
  });
}

std::vector<double> typical_slopes_of(const EquationPlan& plan) {
  std::vector<double> slopes;
  for (const CaseAnalysis& analysis : plan.analyses()) {
    const bool has_enthalpy =
        plan.equations().programs().equations().has_enthalpy(static_cast<int>(slopes.size()));
    slopes.push_back(has_enthalpy ? analysis.medium.heat_capacity.highest : 1);
  }
  return slopes;
}

}  // namespace

EquationModel::EquationModel(const EquationPlan& plan, Subdomain& subdomain)
    : plan_(plan),
      setup_(plan.setup()),
      media_(media_of(plan, subdomain.communicator())),
      system_(subdomain, plan.equations().programs(), media_, typical_slopes_of(plan)),
      scheme_(make_field_scheme(system_)) {
  for (int field = 0; field < system_.equations().count(); ++field) meters_.emplace_back(system_, field);
  if (setup_.until_steady) settling_.emplace(system_, scheme_->linearised(), plan.has_optional_memory());
}

void EquationModel::observe(const StateStatistics& state, double time) {
  std::vector<Range> conserved(meters_.size());
  for (std::size_t number = 0; const StatePart& part : system_.programs().parts()) {
    if (part.kind != StatePart::Kind::increment)
      conserved[part.field] = {state[number].min(), state[number].max()};
    ++number;
  }
  for (int field = 0; field < std::ssize(conserved); ++field) {
    if (system_.equations().has_enthalpy(field) && !system_.equations().physics(field).materials.empty())
      conserved[field] = enthalpy_of_fluid(field, time);
  }
  system_.set_references(conserved);
}

/// That of a body may be far from it, even at the same value of the field.
Range EquationModel::enthalpy_of_fluid(int field, double time) {
  std::unique_ptr<formula::Kernel>& kernel = fluid_ranges_[field];
  if (!kernel) {
    const CellBalance cell(system_.equations(), field);
    const Value is_fluid = equal(cell.medium().material(), system_.equations().physics(field).unclaimed());
    const Value carried = cell.enthalpy().carried(cell.conserved(), cell.value());
    kernel =
        system_.store().prepare({formula::Output::maximised(select(is_fluid, -carried, -math::infinity())),
                                 formula::Output::maximised(select(is_fluid, carried, -math::infinity()))});
  }
  const std::vector<double> maxima = system_.stepper().run(*kernel, look_at_state({.time = time}));
  const Range range{-maxima[0], maxima[1]};
  return range.empty() ? Range{0, 0} : range;
}

FieldView EquationModel::field(const std::string& name) {
  for (std::size_t number = 0; const StatePart& part : system_.programs().parts()) {
    if (name == plan_.equations().name_of_part(part)) return system_.state()[number].view();
    if (name == plan_.equations().name_of_origin(part) && scheme_->linearised() != nullptr)
      return scheme_->linearised()->origin()[number].view();
    ++number;
  }
  throw std::logic_error("no field " + name);
}

void EquationModel::attach_extras(const ExtraFields& extras) {
  fill_material_numbers(system_.subdomain(), &media_.front().shapes(), extras);
  for (int field = 0; field < system_.equations().count(); ++field)
    extras_.emplace_back(system_, field, meters_[field], extras);
}

void EquationModel::update_extras(const Clock& now) {
  const StageInputs inputs = look_at_state(now);
  for (FieldExtras& of_field : extras_) of_field.update(inputs);
}

std::vector<double> EquationModel::along_lines(const std::string& field, const Clock& now) {
  look_at_state(now);
  return meters_.at(std::ranges::find(setup_.fields, field, &Scalar::name) - setup_.fields.begin())
      .along_lines();
}

StageInputs EquationModel::look_at_state(const Clock& now) {
  StageInputs inputs = StageInputs::instant(now.time);
  system_.stepper().look_at(system_.state(), inputs);
  return inputs;
}

void EquationModel::initialise() {
  scheme_->start(system_.initialise());
  if (LinearisedEquations* linearised = scheme_->linearised()) linearised->reset();
  if (settling_) settling_->reset();
}

Attributes EquationModel::save() const {
  Attributes saved;
  system_.save(saved);
  scheme_->save(saved);
  save_step_warning(scheme_->warning(), saved);
  if (const LinearisedEquations* linearised = scheme_->linearised()) linearised->save(saved);
  if (settling_) settling_->save(saved);
  return saved;
}

void EquationModel::restore(const Attributes& saved) {
  system_.restore(saved);
  scheme_->restore(saved);
  scheme_->warn(saved_step_warning(saved));
  if (LinearisedEquations* linearised = scheme_->linearised()) linearised->restore(saved);
  if (settling_) settling_->restore(saved);
}

/// The schemes check that the fields are finite, so only a run that may stop early needs frequent tests.
Index EquationModel::steps_to_next_test(Index step) const {
  if (!plan_.equations().has_short_steps())
    return steps_to_multiple(step, plan_.may_stop_early() ? 1 : finite_test_period_of_short_steps);
  return steps_to_multiple(
      step, settling_ ? steady_test_period_of_short_steps(step) : finite_test_period_of_short_steps);
}

std::optional<StopReason> EquationModel::reason_to_stop(const Clock& now, const StateStatistics& /*state*/) {
  if (const auto* search = dynamic_cast<const SteadySearch*>(scheme_.get()))
    return search->has_converged() ? std::optional(StopReason::steady) : std::nullopt;
  if (!settling_ || now.step == 0) return {};
  const double latest = setup_.end_time_from(now, scheme_->next_dt());
  return is_steady(now.time, latest) ? std::optional(StopReason::steady) : std::nullopt;
}

std::optional<double> EquationModel::distance_from_steady() const {
  if (const auto* search = dynamic_cast<const SteadySearch*>(scheme_.get()))
    return search->change() > setup_.tolerance ? std::optional(search->change() / setup_.tolerance)
                                               : std::nullopt;
  return settling_ ? settling_->distance() : std::nullopt;
}

std::vector<double> EquationModel::diagnostics(const Clock& now, const StateStatistics& state) {
  const StageInputs inputs = look_at_state(now);
  std::vector<double> row;
  for (std::size_t field = 0; field < meters_.size(); ++field)
    std::ranges::copy(meters_[field].measure(state[field], inputs), std::back_inserter(row));
  return row;
}

Findings EquationModel::conclude(const Clock& now, StopReason reason) {
  Findings findings{.warnings = given_warnings({scheme_->warning()})};
  if (const auto* search = dynamic_cast<const SteadySearch*>(scheme_.get())) {
    findings.lines.push_back({"residual", fmt::format("{:.3g} of the first", search->residual())});
    findings.summary.entries = {{"iterations", now.step}, {"residual", search->residual()}};
  }
  for (std::size_t field = 0; field < meters_.size(); ++field) {
    const Scalar& own = setup_.fields[field];
    if (own.exact)
      report_errors(meters_[field].errors(now.time), findings,
                    setup_.names_its_fields ? std::optional(own.name) : std::nullopt);
  }
  if (settling_ && reason == StopReason::end) findings.warnings.push_back(unsteady_end_warning({}));
  return findings;
}

/// It takes stages of no length, and drops the result.
void EquationModel::warm_up() {
  constexpr double seconds = 0.1;
  if (!system_.programs().is_explicit()) return;
  EquationStepper& stepper = system_.stepper();
  Timer(system_.subdomain().backend(), system_.subdomain().communicator(), seconds).seconds_per_call([&] {
    stepper.advance(system_.state(), stepper.depth() + 1, [](Index /*stage*/) { return StageInputs{}; });
  });
}

double EquationModel::seconds_waited_for_halos() {
  LinearisedEquations* const linearised = scheme_->linearised();
  return system_.stepper().ghosts().seconds_waited() +
         (linearised != nullptr ? linearised->seconds_waited_for_halos() : 0);
}

}  // namespace halocline
