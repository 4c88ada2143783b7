// Interval arithmetic for expressions, which also bounds how fast and how smoothly they change.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "core/range.hpp"

namespace halocline {

/// What is certain of a value throughout a region of space and time.
///
/// `rate` and `roughness` refer to a stride: a given move within the region, such as one time step or one
/// cell.
struct Bounds {
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr Range whole_line{-infinity, infinity};

  Range range{0, 0};  ///< The whole real line if the value may be NaN.
  double rate = 0;    ///< The most that it changes over a stride. Infinite if it may jump.

  /// How far it is from a straight line over a stride, whatever its size. This is 0 for a linear function,
  /// and the change of s for exp(s) or sin(s). It is infinite at a switch: a jump, a kink or a pole.
  double roughness = 0;

  /// Its values at the start, the middle and the end, if the region is a single stride through a single
  /// place.
  std::optional<std::array<double, 3>> samples{};

  static Bounds of(double value) { return {std::isnan(value) ? whole_line : Range{value, value}}; }

  /// The most that it changes over a stride, even at a jump.
  double change() const { return std::min(rate, range.width()); }

  bool varies() const { return rate > 0; }
  bool switches() const { return roughness == infinity; }
  bool may_be_nan() const { return range.lowest == -infinity && range.highest == infinity; }
  bool is_point() const { return range.lowest == range.highest; }
  bool is_zero() const { return is_point() && range.lowest == 0; }
  bool excludes_zero() const { return range.lowest > 0 || range.highest < 0; }
};

/// The bounds of an operation's result, from those of its arguments. A range may be off by round-off.
using BoundsRule = Bounds (*)(const Bounds& first, const Bounds& second, const Bounds& third);

namespace bounds {

/// Narrows the range of a smooth value to that of its samples. Interval arithmetic alone takes the two t in
/// t - 0.9 t for unrelated, and so would suspect a switch far from the true one.
Bounds sharpen(Bounds a);

Bounds negate(const Bounds& a);
Bounds add(const Bounds& a, const Bounds& b);
Bounds subtract(const Bounds& a, const Bounds& b);
Bounds multiply(const Bounds& a, const Bounds& b);
Bounds divide(const Bounds& a, const Bounds& b);
Bounds square(const Bounds& a);
Bounds power(const Bounds& base, const Bounds& exponent);
Bounds sqrt(const Bounds& a);
Bounds hypot(const Bounds& a, const Bounds& b);

Bounds exp(const Bounds& a);
Bounds log(const Bounds& a);
Bounds log10(const Bounds& a);
Bounds sin(const Bounds& a);
Bounds cos(const Bounds& a);
Bounds tan(const Bounds& a);
Bounds asin(const Bounds& a);
Bounds acos(const Bounds& a);
Bounds atan(const Bounds& a);
Bounds atan2(const Bounds& y, const Bounds& x);
Bounds sinh(const Bounds& a);
Bounds cosh(const Bounds& a);
Bounds tanh(const Bounds& a);
Bounds erf(const Bounds& a);
Bounds erfc(const Bounds& a);

Bounds abs(const Bounds& a);
Bounds min(const Bounds& a, const Bounds& b);
Bounds max(const Bounds& a, const Bounds& b);
Bounds floor(const Bounds& a);
Bounds mod(const Bounds& dividend, const Bounds& divisor);
Bounds random(const Bounds& seed, const Bounds& cell);

/// 1 where `a` is not zero, and otherwise 0.
Bounds truth(const Bounds& a);
Bounds negation(const Bounds& a);
Bounds both(const Bounds& a, const Bounds& b);
Bounds either(const Bounds& a, const Bounds& b);
Bounds less(const Bounds& a, const Bounds& b);
Bounds at_most(const Bounds& a, const Bounds& b);
Bounds greater(const Bounds& a, const Bounds& b);
Bounds at_least(const Bounds& a, const Bounds& b);
Bounds equal(const Bounds& a, const Bounds& b);
Bounds unequal(const Bounds& a, const Bounds& b);
Bounds choose(const Bounds& condition, const Bounds& if_true, const Bounds& if_false);

}  // namespace bounds
}  // namespace halocline
