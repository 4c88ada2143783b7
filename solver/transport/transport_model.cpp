#include "solver/transport/transport_model.hpp"

#include <fmt/format.h>

#include "solver/fields/timer.hpp"
#include "solver/transport/balance.hpp"
#include "solver/transport/stepper_tuning.hpp"

namespace halocline {

TransportModel::TransportModel(const TransportPlan& plan, Subdomain& subdomain)
    : plan_(plan),
      setup_(plan.transport().settings()),
      scheme_(plan.transport().scheme()),
      subdomain_(subdomain),
      medium_(subdomain.communicator().together([&] { return Medium(setup_); })),
      shape_(subdomain.layout(), subdomain.communicator().rank(), plan.transport().equation().kind,
             scheme_.pattern(), setup_.compute),
      pool_(subdomain, shape_.stored, shape_.pool_size),
      coefficients_(subdomain, plan.transport().equation(), shape_.stored),
      walls_(subdomain, setup_, medium_, shape_.stored),
      wall_tables_(subdomain, setup_, walls_, shape_.stored, scheme_.wall_slots()),
      stepper_(make_tuned_stepper(subdomain, pool_, coefficients_.right_hand_side(wall_tables_.views()),
                                  shape_, setup_.compute)),
      probes_(subdomain.communicator().together(
          [&] { return ProbeReader(subdomain, setup_.output.probes, medium_, walls_); })),
      u_(pool_.borrow()),
      proposed_dt_(plan.schedule().dt()) {
  coefficients_.load(medium_);
  if (!setup_.until_steady) return;
  steady_test_.emplace(subdomain, plan.medium(), walls_, *setup_.until_steady,
                       scheme_.latest_time(plan, plan.medium()));
  relaxation_time_ = steady_test_->relaxation_time(0);
}

void TransportModel::initialise() {
  const FieldSampler initial =
      subdomain_.communicator().together([&] { return FieldSampler(setup_, setup_.initial); });
  subdomain_.fill(u_.view(), [&](const FieldView& slab) { initial.fill(slab); });
  range_ = {};
}

Attributes TransportModel::save() const { return {{{"lowest", range_.lowest}, {"highest", range_.highest}}}; }

void TransportModel::restore(const Attributes& saved) {
  range_ = {saved.get<double>("lowest"), saved.get<double>("highest")};
}

StepsTaken TransportModel::advance(const Clock& from, const Schedule& schedule, Index most_steps) {
  const SchemeParts parts{u_,     range_,       subdomain_,     pool_,           stepper_,
                          walls_, wall_tables_, plan_.medium(), relaxation_time_};
  const SchemeResult result = scheme_.advance(parts, from, schedule, most_steps);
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
  range_.merge(walls_.range_with(state.front(), now.time));
  const bool tests_steady =
      steady_test_ && now.step > 0 && now.step % scheme_.steady_test_period(now.step) == 0;
  return tests_steady && is_steady(now.time) ? std::optional(StopReason::steady) : std::nullopt;
}

std::vector<double> TransportModel::diagnostics(const Clock& now, const StateStatistics& state) {
  const FieldStatistics& u = state.front();
  std::vector values{u.min(), u.max(), subdomain_.mean(u_.view(), u)};
  if (setup_.exact) values.insert(values.end(), {errors(now).l2, errors(now).max});

  const Balance balance(setup_, subdomain_, medium_, coefficients_, walls_);
  std::ranges::copy(balance.measure(u_.view(), pool_.borrow().view(), now.time), std::back_inserter(values));
  std::ranges::copy(probes_.read(u_.view(), now.time), std::back_inserter(values));
  return values;
}

Findings TransportModel::conclude(const Clock& now, StopReason reason) {
  Findings findings;
  if (setup_.exact) {
    const ErrorNorms error = errors(now);
    findings.lines = {{"error", fmt::format("l2 {:.3e}, max {:.3e}", error.l2, error.max)}};
    findings.summary = {{{"error.l2", error.l2}, {"error.max", error.max}}};
  }
  findings.warnings = given_warnings({long_step_warning_, late_rounding_warning(now.time),
                                      sampled_wall_warning(wall_tables_.first_sampled_time())});
  if (steady_test_ && reason == StopReason::end)
    findings.warnings.push_back(unsteady_end_warning(plan_.medium()));
  return findings;
}

void TransportModel::warm_up() {
  constexpr double seconds = 0.1;
  const StageAt stages = scheme_.trial_stages(0);
  for (int count = 1; count < stepper_.depth(); ++count) stepper_.rehearse(u_.view(), count, stages);
  Timer(subdomain_.backend(), subdomain_.communicator(), seconds).seconds_per_call([&] {
    stepper_.rehearse(u_.view(), stepper_.depth(), stages);
  });
}

bool TransportModel::is_steady(double time) {
  const FieldPool::Loan rates = pool_.borrow();
  wall_tables_.load(TimeSteps::instant(time));
  stepper_.evaluate(u_.view(), {.gain = 1}, {.increments = rates.view()});
  return steady_test_->passes(subdomain_.statistics(rates.view()), range_, time);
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
    last_errors_.emplace(now, error_norms(subdomain_, u_.view(), setup_.exact.value(), now.time));
  return last_errors_->second;
}

}  // namespace halocline
