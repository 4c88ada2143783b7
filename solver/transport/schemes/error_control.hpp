// What all long steps share in judging their error.
#pragma once

#include <limits>

#include "core/precision.hpp"
#include "core/range.hpp"
#include "core/schedule.hpp"

namespace halocline {

/// Keeps dt finite where nothing limits it.
inline constexpr double greatest_dt = 1e300;

/// A step must stay far above the round-off of the time that it is added to.
inline constexpr double least_share_of_time = 1e-11;

/// At a jump in time of a wall's data, no step is short enough to meet the tolerance. So a step that has
/// shrunk to this fraction of the first one is accepted whatever its error.
inline constexpr double least_step_share = 1e-6;

/// An error above this share of the solution's scale draws a warning, in a step that the case gives.
inline constexpr double gross_share = 0.05;

/// Where error control starts if nothing limits the step.
inline double first_step_without_limit(const Interval& end) { return end.time > 0 ? *end.time / 1000 : 1; }

/// By how much to change the step. A second-order step's error goes with the cube of its length.
inline double step_factor(double error, double allowed) {
  constexpr double least = 0.1;
  constexpr double most = 5;
  if (error == 0) return most;
  return std::isfinite(error) ? std::clamp(0.8 * std::cbrt(allowed / error), least, most) : least;
}

/// An error below this cannot be told from round-off, or from underflow in a field that is still all but
/// zero.
inline double round_off(Precision precision, const Range& range) {
  const double least_normal =
      with_real_type(precision, []<class Real>(Real) -> double { return std::numeric_limits<Real>::min(); });
  return std::max(16 * epsilon_of(precision) * range.magnitude(), least_normal / epsilon_of(precision));
}

/// Whether a snapshot shows the error of a step that the case gives. It does if it follows at once, or after
/// a step too short to hide that error.
inline bool is_judged(const Schedule& schedule, const StepBatch& batch) {
  if (batch.ends_in_snapshot || schedule.finished(batch.arrival)) return batch.ends_in_snapshot;
  const StepBatch next = schedule.next_batch(batch.arrival, 1);
  return next.ends_in_snapshot && next.dt < schedule.dt() / 2;
}

}  // namespace halocline
