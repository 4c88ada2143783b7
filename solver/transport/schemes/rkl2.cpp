#include "solver/transport/schemes/rkl2.hpp"

#include <fmt/format.h>

namespace halocline {

namespace {

/// The greatest difference between two fields, which is infinite if one is not finite. Overwrites the first.
double distance(const SchemeParts& parts, const FieldView& first, const FieldView& second) {
  parts.subdomain.backend().fields().combine(first, {Combination::Kind::difference}, first, second,
                                             parts.subdomain.owned());
  const FieldStatistics difference = parts.subdomain.statistics(first);
  return difference.finite() ? difference.magnitude() : std::numeric_limits<double>::infinity();
}

/// Whether the next snapshot follows after a step so short that it would not show the error of those before
/// it.
bool only_a_remnant_is_left(const Schedule& schedule, const Clock& clock) {
  if (schedule.finished(clock)) return false;
  const StepBatch next = schedule.next_batch(clock, 1);
  return next.ends_in_snapshot && next.dt < schedule.dt() / 2;
}

}  // namespace

std::string Rkl2::describe(const Plan& plan, const MediumStatistics& medium) const {
  const Rkl2Step step(std::min(plan.schedule().dt(), plan.forecast().end.time), medium.spectral_radius);
  return fmt::format("{}, by rkl2 with {} stages", describe_fixed_steps(plan), step.stages());
}

StageAt Rkl2::trial_stages(double dt) const {
  return [dt](Index) { return Stage{.keep = 0.5, .gain = dt / 2}; };
}

SchemeResult Rkl2::advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                           Index /*most_steps*/) const {
  const StepBatch batch = schedule.next_batch(from, 1);
  const FieldPool::Loan start = parts.pool.borrow();
  // Dividing the step evaluates all its wall data, so invalid ones leave u as it was.
  std::vector<TimeSteps> substeps;
  divide_step(parts, wall_step(batch), substeps);
  Index stages = 0;
  for (const TimeSteps& substep : substeps) {
    if (substeps.size() > 1) parts.wall_tables.load(substep);
    stages += take_step(parts, substep.length, start.view());
  }
  const bool is_judged = batch.ends_in_snapshot || only_a_remnant_is_left(schedule, batch.arrival);
  return {.taken = {batch, stages},
          .next_dt = schedule.dt(),
          .gross_error = is_judged ? gross_error(parts, substeps.back().length, start.view()) : std::nullopt};
}

/// The mean of a wall's conductance stands for it only while the field at the wall hardly changes. So a step
/// in which a conductance switches is halved around the switch, down to the length of an Euler step. A step
/// that stays whole is left loaded.
void Rkl2::divide_step(const SchemeParts& parts, const TimeSteps& step, std::vector<TimeSteps>& substeps) {
  parts.wall_tables.load(step);
  if (step.length * parts.medium.spectral_radius <= 2 || !parts.wall_tables.conductance_was_rough())
    return substeps.push_back(step);
  const double start = step.time_at(static_cast<double>(step.first));
  for (const Index half : {0, 1})
    divide_step(parts, {.anchor = start, .length = step.length / 2, .first = half, .with_slopes = true},
                substeps);
}

void Rkl2::copy(const SchemeParts& parts, const FieldView& from, const FieldView& to) {
  parts.subdomain.backend().fields().copy_box({from, to, parts.subdomain.owned()});
}

double Rkl2::increment(const Plan& plan, const MediumStatistics& medium, const Range& /*range*/) const {
  return Rkl2Step(plan.schedule().dt(), medium.spectral_radius).time_per_stage();
}

void Rkl2::check_given_step(double dt, const MediumStatistics& medium) const {
  constexpr double most_stages = 1e7;
  const double limit = Rkl2Step::longest(most_stages, medium.spectral_radius);
  if (!exceeds(std::min(dt, setup().end.time.value_or(dt)), limit)) return;
  throw setup().keys.error(
      "time.dt",
      fmt::format("a step above {:g} takes more than {:.0e} stages; check the units", limit, most_stages));
}

Index Rkl2::take_step(const SchemeParts& parts, double dt, const FieldView& start) {
  const Rkl2Step step(dt, parts.medium.spectral_radius);
  copy(parts, parts.u.view(), start);
  parts.stepper.advance(parts.u, step.stages(), step);
  parts.subdomain.backend().fields().combine(parts.u.view(), {Combination::Kind::blend, step.final_weight()},
                                             start, parts.u.view(), parts.subdomain.owned());
  return step.stages();
}

/// Estimates the step's error from its defect in the trapezoidal rule, (u1 - dt F1 / 2) - (u0 + dt F0 /
/// 2), as RKC does (Sommeijer, Shampine and Verwer, 1998). Two thirds of the defect bounds the error of
/// RKL2 at any stage count.
double Rkl2::defect_error(const SchemeParts& parts, double dt, const FieldView& start) {
  const FieldPool::Loan forward = parts.pool.borrow();
  const FieldPool::Loan backward = parts.pool.borrow();
  parts.stepper.evaluate(start, {.gain = dt / 2, .wall_offset = -0.5}, {forward.view()});
  parts.stepper.evaluate(parts.u.view(), {.gain = -dt / 2, .wall_offset = 0.5}, {backward.view()});
  return 2.0 / 3 * distance(parts, forward.view(), backward.view());
}

/// A step damps what should fade within it by only about half. The defect overstates the error of such a
/// remnant, often by far, but the step has also changed the remnant by about its size. So the error is at
/// most about the lesser of the defect and the step's change. Overwrites `start`.
std::optional<double> Rkl2::gross_error(const SchemeParts& parts, double dt, const FieldView& start) {
  constexpr double gross_share = 0.05;
  const double defect = defect_error(parts, dt, start);
  const double error = std::min(defect, distance(parts, start, parts.u.view()));
  const FieldStatistics u = parts.subdomain.statistics(parts.u.view());
  if (!u.finite()) return {};
  Range range = parts.range;
  range.merge({u.min(), u.max()});
  const double round_off = 100 * epsilon_of(parts.subdomain.precision()) * range.magnitude();
  return error > std::max(gross_share * range.scale(), round_off) ? std::optional(error / range.scale())
                                                                  : std::nullopt;
}

}  // namespace halocline
