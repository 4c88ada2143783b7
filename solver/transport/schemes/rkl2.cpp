#include "solver/transport/schemes/rkl2.hpp"

#include <fmt/format.h>

namespace halocline {

namespace {

/// The greatest difference between two fields, which is infinite if one is not finite. Overwrites the first.
double distance(const SchemeParts& parts, const FieldView& first, const FieldView& second) {
  parts.subdomain.backend().fields().combine(first, {Combination::Kind::difference}, first, second,
                                             parts.subdomain.owned());
  return magnitude_of(parts, first);
}

}  // namespace

std::string Rkl2::describe_step(double dt, const MediumStatistics& medium) const {
  return fmt::format("rkl2 with {} stages", Rkl2Step(dt, medium.spectral_radius).stages());
}

double Rkl2::longest_controlled_step(const MediumStatistics& medium) const {
  return Rkl2Step::longest(Rkl2Step::most_controlled_stages, medium.spectral_radius);
}

void Rkl2::check_given_step(double dt, const MediumStatistics& medium) const {
  constexpr double most_stages = 1e7;
  const double limit = Rkl2Step::longest(most_stages, medium.spectral_radius);
  if (!exceeds(std::min(dt, setup().end.time.value_or(dt)), limit)) return;
  throw setup().keys.error(
      "time.dt",
      fmt::format("a step above {:g} takes more than {:.0e} stages; check the units", limit, most_stages));
}

Index Rkl2::take_step(const SchemeParts& parts, const TimeSteps& period, const FieldView& start) const {
  const Rkl2Step step(period.length, parts.medium.spectral_radius);
  copy_field(parts, parts.u.view(), start);
  parts.stepper.advance(parts.u, step.stages(), step);
  parts.subdomain.backend().fields().combine(parts.u.view(), {Combination::Kind::blend, step.final_weight()},
                                             start, parts.u.view(), parts.subdomain.owned());
  return step.stages();
}

/// Estimates the step's error from its defect in the trapezoidal rule, as RKC does (Sommeijer, Shampine and
/// Verwer, 1998). The defect is (u1 - dt F1 / 2) - (u0 + dt F0 / 2).
Rkl2::StepError Rkl2::step_error(const SchemeParts& parts, const TimeSteps& step,
                                 const FieldView& start) const {
  const double dt = step.length;
  const FieldPool::Loan forward = parts.pool.borrow();
  const FieldPool::Loan backward = parts.pool.borrow();
  parts.stepper.evaluate(start, {.gain = dt / 2, .wall_offset = -0.5}, {forward.view()});
  parts.stepper.evaluate(parts.u.view(), {.gain = -dt / 2, .wall_offset = 0.5}, {backward.view()});
  return {Rkl2Step::error_per_defect * distance(parts, forward.view(), backward.view())};
}

/// A step damps what should fade within it by only about half. The defect overstates the error of such a
/// remnant, often by far, but the step has also changed the remnant by about its size. So the error is at
/// most about the lesser of the defect and the step's change.
double Rkl2::lasting_error(const SchemeParts& parts, const TimeSteps& step, const FieldView& start) const {
  const double defect = step_error(parts, step, start).error;
  return std::min(defect, distance(parts, start, parts.u.view()));
}

}  // namespace halocline
