#include "solver/transport/schemes/adaptive_rkl2.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "solver/transport/solution_range.hpp"

namespace halocline {
namespace {

/// Keeps dt finite where nothing limits it.
constexpr double greatest_dt = 1e300;

/// A step must stay far above the round-off of the time that it is added to.
constexpr double least_share_of_time = 1e-11;

constexpr double infinite_error = std::numeric_limits<double>::infinity();

/// The most stages in one step. They are limited because round-off grows with their number, and because a run
/// can stop only between steps.
constexpr double most_controlled_stages = 4096;

/// At a jump in time of a wall's data, no step is short enough to meet the tolerance. So a step that has
/// shrunk to this fraction of the first one is accepted whatever its error.
constexpr double least_step_share = 1e-6;

/// By how much to change the step. A second-order step's error goes with the cube of its length.
double step_factor(double error, double allowed) {
  constexpr double least = 0.1;
  constexpr double most = 5;
  if (error == 0) return most;
  return std::isfinite(error) ? std::clamp(0.8 * std::cbrt(allowed / error), least, most) : least;
}

/// The upper limit on dt. A step much longer than the relaxation time damps a transient by only about
/// half. On the way to a steady state, such steps would spend many stages, and much of the time before
/// time.end, for little gain.
double longest_step(const SchemeParts& parts, double time) {
  const double longest =
      std::min(Rkl2Step::longest(most_controlled_stages, parts.medium.spectral_radius), greatest_dt);
  return parts.relaxation_time ? std::min(longest, std::max(*parts.relaxation_time / 4, time / 16)) : longest;
}

}  // namespace

/// Error control starts from a step that is safe for Euler.
double AdaptiveRkl2::first_step(const MediumStatistics& medium) const {
  if (const double safe = safe_step(medium); std::isfinite(safe)) return safe;
  return setup().end.time > 0 ? *setup().end.time / 1000 : 1;
}

double AdaptiveRkl2::latest_time(const Plan& plan, const MediumStatistics& medium) const {
  if (setup().end.time) return plan.forecast().end.time;
  const double longest = Rkl2Step::longest(most_controlled_stages, medium.spectral_radius);
  constexpr double assumed_growth_of_dt = 1e12;  // At most, over the whole run.
  return std::min(longest, assumed_growth_of_dt * plan.schedule().dt()) *
         static_cast<double>(setup().end.steps.value());
}

std::string AdaptiveRkl2::describe(const Plan& plan, const MediumStatistics& /*medium*/) const {
  const Clock& end = plan.forecast().end;
  return fmt::format(
      "rkl2 with a tolerance of {:g}, {}{}", setup().tolerance,
      setup().end.time ? fmt::format("to t = {:g}", end.time) : "for " + count_of(end.step, "step"),
      or_until_steady());
}

SchemeResult AdaptiveRkl2::advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                                   Index /*most_steps*/) const {
  const double shortest =
      std::max(least_step_share * first_step(parts.medium), least_share_of_time * from.time);
  const double round_off = 16 * epsilon_of(parts.subdomain.precision());
  const FieldPool::Loan start = parts.pool.borrow();
  double dt = schedule.dt();
  Index stages = 0;
  while (true) {
    const StepBatch batch = schedule.with_step(dt).next_batch(from, 1);
    stages += take_step(parts, batch, start.view());
    const FieldStatistics u = parts.subdomain.statistics(parts.u.view());
    Range range = parts.range;
    if (u.finite())
      range.merge(
          range_with_walls(parts.subdomain.communicator(), u, parts.walls.patches(), batch.arrival.time));
    const double allowed = std::max(setup().tolerance * range.scale(), round_off * range.magnitude());
    const double error = u.finite() ? error_of(parts, batch, start.view(), range) : infinite_error;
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
    parts.subdomain.backend().fields().copy_box({start.view(), parts.u.view(), parts.subdomain.owned()});
  }
}

/// Estimates the step's error from its defect in the trapezoidal rule, (u1 - dt F1 / 2) - (u0 + dt F0 /
/// 2), as RKC does (Sommeijer, Shampine and Verwer, 1998). Two thirds of the defect bounds the error of
/// RKL2 at any stage count.
double AdaptiveRkl2::error_of(const SchemeParts& parts, const StepBatch& batch, const FieldView& start,
                              const Range& range) const {
  const FieldPool::Loan forward = parts.pool.borrow();
  const FieldPool::Loan backward = parts.pool.borrow();
  parts.stepper.evaluate(start, {.gain = batch.dt / 2, .wall_offset = -0.5}, {forward.view()});
  parts.stepper.evaluate(parts.u.view(), {.gain = -batch.dt / 2, .wall_offset = 0.5}, {backward.view()});
  parts.subdomain.backend().fields().combine(forward.view(), {Combination::Kind::difference}, forward.view(),
                                             backward.view(), parts.subdomain.owned());
  const FieldStatistics defect = parts.subdomain.statistics(forward.view());
  if (!defect.finite()) return infinite_error;
  return std::max(2.0 / 3 * defect.magnitude(),
                  parts.subdomain.communicator().max(error_at_walls(parts, batch, range)));
}

/// The error due to walls that change in time. The step treats their data as linear in time, so the
/// defect cannot show how far they depart from that line, and they are sampled instead. Let r be dt
/// over a cell's diffusion time. An error e in a ghost then moves its cell by about e r for r < 1,
/// and by e sqrt(r) otherwise.
double AdaptiveRkl2::error_at_walls(const SchemeParts& parts, const StepBatch& batch,
                                    const Range& range) const {
  const double diffusion_times = batch.dt * parts.medium.spectral_radius / 2;
  const double amplification = std::min(diffusion_times, std::sqrt(diffusion_times));
  // A field that hardly changes takes very long steps. They get more samples, so that they do not miss a
  // pulse.
  const double share_of_run = setup().end.time ? batch.dt / *setup().end.time : 0;
  const int samples = std::max(static_cast<int>(1000 * share_of_run), 32);
  double error = 0;
  for (const WallPatch& patch : parts.walls.patches()) {
    if (!patch.wall().changes_in_time()) continue;
    const WallPatch::Closures line = patch.closures(batch.middle_of(0), batch.dt);
    for (int sample = 0; sample <= samples; ++sample) {
      // The samples stop just short of the step's ends, where the data may jump.
      const double offset = std::lerp(-0.499, 0.499, static_cast<double>(sample) / samples);
      const WallPatch::Closures actual = patch.closures(batch.middle_of(0) + offset * batch.dt);
      error = std::max(error, largest_effect(actual, line, offset, range, amplification));
    }
  }
  return error;
}

}  // namespace halocline
