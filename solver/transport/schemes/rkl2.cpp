#include "solver/transport/schemes/rkl2.hpp"

#include <fmt/format.h>

namespace halocline {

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
  return {.taken = {batch, take_step(parts, batch, start.view())}, .next_dt = schedule.dt()};
}

void Rkl2::check_given_step(double dt, const MediumStatistics& medium) const {
  constexpr double most_stages = 1e7;
  const double limit = Rkl2Step::longest(most_stages, medium.spectral_radius);
  if (!exceeds(std::min(dt, setup().end.time.value_or(dt)), limit)) return;
  throw setup().keys.error(
      "time.dt",
      fmt::format("a step above {:g} takes more than {:.0e} stages; check the units", limit, most_stages));
}

Index Rkl2::take_step(const SchemeParts& parts, const StepBatch& batch, const FieldView& start) {
  FieldKernels& kernels = parts.subdomain.backend().fields();
  const Box owned = parts.subdomain.owned();
  const Rkl2Step step(batch.dt, parts.medium.spectral_radius);
  parts.walls.load({.middle = batch.middle_of(0), .length = batch.dt});
  kernels.copy_box({parts.u.view(), start, owned});
  parts.stepper.advance(parts.u, step.stages(), step);
  kernels.combine(parts.u.view(), {Combination::Kind::blend, step.final_weight()}, start, parts.u.view(),
                  owned);
  return step.stages();
}

}  // namespace halocline
