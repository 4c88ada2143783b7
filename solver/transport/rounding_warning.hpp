#pragma once

#include "solver/transport/warnings.hpp"

namespace halocline {

/// How a scheme advances the field: each value is rounded once in every `increment` of time, up to `end`.
struct Increments {
  double increment = 0;
  double end = 0;
};

/// The distance between neighbouring numbers of this size: one unit in the last place.
double ulp_of(double magnitude, Precision precision);

/// For increments so small that rounding may freeze a field of this range.
Warning rounding_warning(const Case& setup, const MediumStatistics& medium, const Increments& pace,
                         const Range& range);

}  // namespace halocline
