// Gauss-Legendre quadrature over an interval, for a function's mean and its best straight line.
#pragma once

#include <span>

namespace halocline {

struct GaussPoint {
  double offset;        ///< From the middle of the interval, as a share of its length.
  double weight;        ///< In the mean.
  double slope_weight;  ///< In the rise of the least-squares line over the interval.
};

using GaussRule = std::span<const GaussPoint>;

/// The greatest Bounds::roughness over an interval that any rule serves.
inline constexpr double most_roughness = 4;

/// The rule with the fewest points, but at least `least_points`, whose mean is right to about 1e-10 for a
/// function of this roughness. Beyond `most_roughness` it is the longest rule.
GaussRule gauss_rule(double roughness, int least_points = 1);

}  // namespace halocline
