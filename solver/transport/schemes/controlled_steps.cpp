#include "solver/transport/schemes/controlled_steps.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "solver/transport/rounding_warning.hpp"
#include "solver/transport/schemes/error_control.hpp"
#include "solver/transport/schemes/wall_error.hpp"

namespace halocline {

/// Error control starts from a step that is safe for Euler.
double ControlledSteps::first_step(const MediumStatistics& medium) const {
  if (const double safe = safe_step(medium); std::isfinite(safe)) return safe;
  return first_step_without_limit(setup().end);
}

double ControlledSteps::latest_time(const Plan& plan, const MediumStatistics& medium) const {
  if (setup().end.time) return plan.forecast().end.time;
  const double longest = method().longest_controlled_step(medium);
  constexpr double assumed_growth_of_dt = 1e12;  // At most, over the whole run.
  return std::min(longest, assumed_growth_of_dt * plan.schedule().dt()) *
         static_cast<double>(setup().end.steps.value());
}

std::string ControlledSteps::describe(const Plan& plan, const MediumStatistics& /*medium*/) const {
  const Clock& end = plan.forecast().end;
  return fmt::format(
      "{} with a tolerance of {:g}, {}{}", name_of(setup().scheme), setup().tolerance,
      setup().end.time ? fmt::format("to t = {:g}", end.time) : "for " + count_of(end.step, "step"),
      or_until_steady());
}

SchemeResult ControlledSteps::advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                                      Index /*most_steps*/) const {
  const double shortest =
      std::max(least_step_share * first_step(parts.medium), least_share_of_time * from.time);

  const FieldPool::Loan start = parts.pool.borrow();
  double dt = schedule.dt();
  Index stages = 0;
  while (true) {
    const StepBatch batch = schedule.with_step(dt).next_batch(from, 1);
    parts.wall_tables.load(wall_step(batch));
    stages += method().take_step(parts, wall_step(batch), start.view());
    const auto [error, allowed, range, further_stages] = assess(parts, batch, start.view());
    stages += further_stages;
    const double factor = step_factor(error, allowed);
    const bool accepted = error <= allowed || batch.dt <= shortest;
    // An output may have shortened this step. If its error was small, the next step is at least as long as
    // this one would have been.
    const double least = accepted && factor >= 1 ? dt : shortest;
    dt = std::max(std::min(batch.dt * factor, longest_step(parts, batch.arrival.time)), least);
    if (accepted) {
      parts.range = range;
      return {.taken = {batch, stages}, .next_dt = dt};
    }
    copy_field(parts, start.view(), parts.u.view());
  }
}

/// In an explicit method, round-off of one ulp shows in the error estimate as dt times the spectral radius,
/// and so limits the step.
double ControlledSteps::increment(const Plan& plan, const MediumStatistics& medium,
                                  const Range& range) const {
  const double noise = ulp_of(range.magnitude(), setup().compute.precision) * medium.spectral_radius;
  const double longest = std::min(std::max(plan.forecast().end.time, plan.schedule().dt()),
                                  is_implicit() ? method().longest_controlled_step(medium) : greatest_dt);
  return method().increment(is_implicit() ? longest : std::min(allowed_error(range) / noise, longest),
                            medium);
}

/// An explicit step much longer than the relaxation time damps a transient by only about half. On the way to
/// a steady state, such steps would spend many stages, and much of the time before time.end, for little gain.
double ControlledSteps::longest_step(const SchemeParts& parts, double time) const {
  const double longest = std::min(method().longest_controlled_step(parts.medium), greatest_dt);
  if (!parts.relaxation_time || is_implicit()) return longest;
  return std::min(longest, std::max(*parts.relaxation_time / 4, time / 16));
}

double ControlledSteps::allowed_error(const Range& range) const {
  return std::max(setup().tolerance * range.scale(), round_off(setup().compute.precision, range));
}

/// If the walls' data prove invalid, the step is undone.
ControlledSteps::Assessment ControlledSteps::assess(const SchemeParts& parts, const StepBatch& batch,
                                                    const FieldView& start) const {
  const FieldStatistics u = parts.subdomain.statistics(parts.u.view());
  Assessment result{.error = std::numeric_limits<double>::infinity(), .range = parts.range};
  if (!u.finite()) return result;
  try {
    result.range.merge(parts.walls.range_with(u, batch.arrival.time));
    const LongStepMethod::StepError estimate = method().step_error(parts, wall_step(batch), start);
    result.error = std::max(estimate.error, error_at_walls(parts, wall_step(batch), result.range));
    result.stages = estimate.stages;
  } catch (const SharedError&) {
    copy_field(parts, start, parts.u.view());
    throw;
  }
  result.allowed = allowed_error(result.range);
  return result;
}

}  // namespace halocline
