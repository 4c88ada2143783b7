#include "solver/transport/schemes/given_steps.hpp"

#include "solver/transport/schemes/error_control.hpp"
#include "solver/transport/schemes/wall_error.hpp"

namespace halocline {
namespace {

/// The mean of a wall's conductance stands for it only while the field at the wall hardly changes. So a step
/// in which a conductance switches is halved around the switch, down to the length of an Euler step. A step
/// that stays whole is left loaded.
void divide_step(const SchemeParts& parts, const TimeSteps& step, std::vector<TimeSteps>& substeps) {
  parts.wall_tables.load(step);
  if (step.length * parts.medium.spectral_radius <= 2 || !parts.wall_tables.conductance_was_rough())
    return substeps.push_back(step);
  const double start = step.time_at(static_cast<double>(step.first));
  for (const Index half : {0, 1})
    divide_step(parts, {.anchor = start, .length = step.length / 2, .first = half, .with_slopes = true},
                substeps);
}

/// An error over the scale of the solution, if it is gross.
std::optional<double> gross_error(const SchemeParts& parts, double error) {
  const FieldStatistics u = parts.subdomain.statistics(parts.u.view());
  if (!u.finite()) return {};
  Range range = parts.range;
  range.merge({u.min(), u.max()});
  const double round_off = 100 * epsilon_of(parts.subdomain.precision()) * range.magnitude();
  return error > std::max(gross_share * range.scale(), round_off) ? std::optional(error / range.scale())
                                                                  : std::nullopt;
}

}  // namespace

std::string GivenSteps::describe(const Plan& plan, const MediumStatistics& medium) const {
  return describe_fixed_steps(plan) + ", by " +
         method().describe_step(std::min(plan.schedule().dt(), plan.forecast().end.time), medium);
}

SchemeResult GivenSteps::advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                                 Index /*most_steps*/) const {
  const StepBatch batch = schedule.next_batch(from, 1);
  const FieldPool::Loan start = parts.pool.borrow();
  // Dividing the step evaluates all its wall data, so invalid ones leave u as it was.
  std::vector<TimeSteps> substeps;
  divide_step(parts, wall_step(batch), substeps);
  const bool judges = is_judged(schedule, batch);
  // An implicit step follows the walls' line so closely that its own estimate cannot show where they leave
  // it.
  const double at_walls =
      judges && is_implicit() ? error_at_walls_at_end(parts, substeps.back(), parts.range) : 0;
  Index stages = 0;
  for (const TimeSteps& substep : substeps) {
    if (substeps.size() > 1) parts.wall_tables.load(substep);
    stages += method().take_step(parts, substep, start.view());
  }
  SchemeResult result{.taken = {batch, stages}, .next_dt = schedule.dt()};
  if (judges)
    result.gross_error =
        gross_error(parts, std::max(method().lasting_error(parts, substeps.back(), start.view()), at_walls));
  return result;
}

}  // namespace halocline
