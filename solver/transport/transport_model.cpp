#include "solver/transport/transport_model.hpp"

#include <fmt/format.h>

#include "solver/fields/timer.hpp"
#include "solver/transport/schemes/controlled_steps.hpp"
#include "solver/transport/schemes/sdirk2.hpp"
#include "solver/transport/stepper_tuning.hpp"

namespace halocline {

TransportModel::TransportModel(const TransportPlan& plan, Subdomain& subdomain)
    : TransportModel(
          plan, subdomain,
          RoundShape(subdomain.layout(), subdomain.communicator().rank(), plan.transport().equation().kind,
                     plan.transport().pattern(), plan.setup().compute)) {}

TransportModel::TransportModel(const TransportPlan& plan, Subdomain& subdomain, const RoundShape& shape)
    : ScalarModel(plan, subdomain, shape.stored),
      plan_(plan),
      scheme_(plan.transport().scheme()),
      shape_(shape),
      pool_(subdomain, shape_.stored, shape_.pool_size),
      coefficients_(subdomain, plan.equation(), shape_.stored, medium_),
      wall_tables_(subdomain, setup_, walls_, shape_.stored, scheme_.wall_slots()),
      surfaces_(subdomain, walls_, wall_tables_, coefficients_, !scheme_.is_implicit()),
      layers_(find_layers()),
      stepper_(make_tuned_stepper(subdomain, pool_, right_hand_side(), shape_, setup_.compute)),
      u_(pool_.borrow()),
      proposed_dt_(plan.schedule().dt()) {
  stepper_.use_plain_medium(coefficients_.plain_medium(setup_));
  if (setup_.physics.surfaces_change())
    stepper_.call_before_each_stage([this](const Stage& stage) { surfaces_.apply(stage); });
  if (scheme_.is_implicit()) prepare_implicit_steps();
  if (setup_.until_steady) prepare_steady_test();
}

void TransportModel::prepare_implicit_steps() {
  conduction_.emplace(subdomain_, medium_, plan_.medium(), walls_, ConductionForm::plain);
  if (!setup_.physics.flows()) return;
  subdomain_.communicator().together([&] {
    zeros_ = Field::varying_along({true, false, false}, subdomain_.backend(), shape_.stored,
                                  subdomain_.precision());
    subdomain_.transfer().upload(zeros_->view(), zeros_->view().distinct_cells(), [](const FieldView& slab) {
      cpu::copy({HostField(slab.box).view(), slab, slab.box});
    });
  });
  stepper_.keep_only_flow(zeros_.value().view());
}

void TransportModel::prepare_steady_test() {
  std::optional<Conduction>& conduction = setup_.physics.flows() ? mixing_ : conduction_;
  const std::optional<ConductionForm> form = plan_.transport().solver_for_steady_test();
  if (form && plan_.has_optional_memory())
    conduction.emplace(subdomain_, medium_, plan_.medium(), walls_, *form);
  std::optional<RemainingChange> remaining;
  if (conduction) remaining.emplace(subdomain_, medium_, plan_.medium(), walls_, *conduction);
  steady_test_.emplace(subdomain_, setup_.physics, plan_.medium(), walls_, remaining,
                       setup_.until_steady.value(), scheme_.latest_time(plan_, plan_.medium()));
  relaxation_time_ = steady_test_->relaxation_time(0);
  if (conduction_ && scheme_.controls_error() && !scheme_.is_implicit())
    finishing_scheme_ = std::make_unique<ControlledSteps>(setup_, std::make_unique<Sdirk2>(setup_));
}

void TransportModel::update_extras(const Clock& now) {
  extras_.value().update(u_.view(), now.time, [&] {
    return balance().surface_inflows(u_.view(), pool_.borrow().view(), now.time);
  });
}

void TransportModel::initialise() {
  fill_initial(u_.view());
  range_ = {};
  is_finishing_ = false;
}

Attributes TransportModel::save() const {
  Attributes saved{{{"lowest", range_.lowest}, {"highest", range_.highest}}};
  if (is_finishing_) saved.entries.push_back({"finishes_implicitly", std::int64_t{1}});
  save_step_warning(long_step_warning_, saved);
  return saved;
}

void TransportModel::restore(const Attributes& saved) {
  range_ = {saved.get<double>("lowest"), saved.get<double>("highest")};
  is_finishing_ = finishing_scheme_ && saved.has("finishes_implicitly");
  long_step_warning_ = saved_step_warning(saved);
}

StepsTaken TransportModel::advance(const Clock& from, const Schedule& schedule, Index most_steps) {
  const SchemeParts parts{u_,
                          range_,
                          subdomain_,
                          pool_,
                          stepper_,
                          walls_,
                          wall_tables_,
                          plan_.medium(),
                          conduction_ ? &*conduction_ : nullptr,
                          relaxation_time_,
                          euler_rate_};
  const SchemeResult result = active_scheme().advance(parts, from, schedule, most_steps);
  proposed_dt_ = result.next_dt;
  if (result.gross_error)
    long_step_warning_ = long_step_warning(*result.gross_error, result.taken.batch.arrival.time);
  return result.taken;
}

Index TransportModel::steps_to_next_test(Index step) const {
  const Index to_finite_test = steps_to_multiple(step, scheme_.finite_test_period());
  return steady_test_ ? std::min(to_finite_test, steps_to_multiple(step, scheme_.steady_test_period(step)))
                      : to_finite_test;
}

std::optional<StopReason> TransportModel::reason_to_stop(const Clock& now, const StateStatistics& state) {
  note_range(state.front(), now.time);
  const bool tests_steady =
      steady_test_ && now.step > 0 && now.step % scheme_.steady_test_period(now.step) == 0;
  return tests_steady && is_steady(now.time, now.time) ? std::optional(StopReason::steady) : std::nullopt;
}

std::vector<double> TransportModel::diagnostics(const Clock& now, const StateStatistics& state) {
  const FieldStatistics& u = state.front();
  const FieldPool::Loan scratch = pool_.borrow();
  std::vector values{u.min(), u.max(), summaries_.mean(u_.view(), u, scratch.view())};
  if (setup_.exact) values.insert(values.end(), {errors(now).l2, errors(now).max});

  std::ranges::copy(balance().measure(u_.view(), scratch.view(), now.time), std::back_inserter(values));
  std::ranges::copy(summaries_.measure(u_.view(), scratch.view()), std::back_inserter(values));
  std::ranges::copy(probes_.read(u_.view(), now.time), std::back_inserter(values));
  return values;
}

Findings TransportModel::conclude(const Clock& now, StopReason reason) {
  Findings findings;
  if (setup_.exact) report_errors(errors(now), findings);
  if (is_finishing_)
    findings.lines.push_back({"note", "rkl2 stalled short of the steady state, so implicit steps took over"});
  findings.warnings = given_warnings({long_step_warning_, late_rounding_warning(now.time),
                                      sampled_wall_warning(wall_tables_.first_sampled_time())});
  if (steady_test_ && reason == StopReason::end)
    findings.warnings.push_back(unsteady_end_warning(plan_.medium()));
  if (steady_test_ && reason == StopReason::steady && steady_test_->shortfall())
    findings.warnings.push_back(frozen_warning(*steady_test_->shortfall()));
  return findings;
}

HaloReport TransportModel::halo_report() const {
  return scheme_.is_implicit() ? conduction_.value().solver().halo_report() : stepper_.halo_report();
}

double TransportModel::seconds_waited_for_halos() {
  return stepper_.seconds_waited_for_halos() + (conduction_ ? conduction_->seconds_waited_for_halos() : 0) +
         (mixing_ ? mixing_->seconds_waited_for_halos() : 0);
}

double TransportModel::seconds_stepping_in_setup() const {
  return scheme_.is_implicit() ? conduction_.value().seconds_of_first_build() : 0;
}

void TransportModel::warm_up() {
  constexpr double seconds = 0.1;
  const StageAt stages = scheme_.trial_stages(0);
  for (int count = 1; count < stepper_.depth(); ++count) stepper_.rehearse(u_.view(), count, stages);
  Timer(subdomain_.backend(), subdomain_.communicator(), seconds).seconds_per_call([&] {
    stepper_.rehearse(u_.view(), stepper_.depth(), stages);
  });
}

/// Passes of one stage need no layers. Surfaces that change in time allow only such passes, so the
/// coefficients never change once their layers have been found.
std::optional<Memory> TransportModel::find_layers() const {
  if (shape_.depth == 1) return {};
  Backend& backend = subdomain_.backend();
  return subdomain_.communicator().together([&] {
    return make_kernels<TransportKernels>(backend)->find_layers(backend, coefficients_.right_hand_side());
  });
}

RightHandSide TransportModel::right_hand_side() const {
  RightHandSide terms = coefficients_.right_hand_side(wall_tables_.views());
  if (layers_) terms.layers = layers_->get();
  return terms;
}

bool TransportModel::is_steady(double time, double latest_time) {
  const FieldPool::Loan rates = pool_.borrow();
  wall_tables_.load(TimeSteps::instant(time));
  const bool is_implicit = active_scheme().is_implicit();
  if (!is_implicit || setup_.physics.flows())
    stepper_.evaluate(u_.view(), {.gain = 1}, {.increments = rates.view()});
  if (is_implicit) conduction_.value().add_rates(u_.view(), time, rates.view(), setup_.physics.flows());
  const SteadyTest::Verdict verdict = steady_test_->judge(
      rates.view(), range_, Period::whole(time, latest_time), {is_implicit, longest_implicit_step()});
  if (verdict == SteadyTest::Verdict::stalled && finishing_scheme_) is_finishing_ = true;
  return verdict == SteadyTest::Verdict::steady;
}

std::optional<double> TransportModel::longest_implicit_step() const {
  if (!scheme_.is_implicit() && !finishing_scheme_) return {};
  return setup_.dt.value_or(Sdirk2(setup_).longest_controlled_step(plan_.medium()));
}

/// The plan cannot tell how far a flux that changes in time will move the field. The finished run can.
Warning TransportModel::late_rounding_warning(double time) {
  if (!walls_.change() || plan_.medium().forcing == 0) return {};
  Range range = range_;
  range.merge(walls_.range_with(subdomain_.statistics(u_.view()), time));
  MediumStatistics unforced = plan_.medium();
  unforced.forcing = 0;
  return scheme_.warning_of_rounding(plan_, unforced, range);
}

ErrorNorms TransportModel::errors(const Clock& now) {
  if (!last_errors_ || last_errors_->first != now)
    last_errors_.emplace(now, error_norms(subdomain_, u_.view(), setup_.exact.value(), now.time,
                                          plan_.materials().relative_volume()));
  return last_errors_->second;
}

}  // namespace halocline
