// The circular functions and their inverses, and hypot. Each is within 2 ulp.
#pragma once

#include "kernels/formula/math/pair.hpp"

namespace halocline::math {

/// Beyond this size of their argument, sin, cos and tan are NaN. Doubles there are over 1e-4 apart.
inline constexpr double greatest_angle = 1e12;

HALOCLINE_HOST_DEVICE Pair right_angle() { return {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54}; }

/// Writes an angle as some right angles, and a rest of at most half of one.
class SplitAngle {
 public:
  HALOCLINE_HOST_DEVICE explicit SplitAngle(double angle)
      : shifted_(std::fma(angle, 0x1.45f306dc9c883p-1, rounding_shift)) {
    constexpr double last_part_of_right_angle = -0x1.f1976b7ed8fbcp-110;
    const double count = shifted_ - rounding_shift;
    const double exact = std::fma(-count, right_angle().high, angle);
    const Pair middle = exact_product(count, right_angle().low);
    const Pair sum = exact_sum(std::abs(angle) <= greatest_angle ? exact : not_a_number(), -middle.high);
    rest_ = normalised(sum.high, std::fma(-count, last_part_of_right_angle, sum.low - middle.low));
  }

  /// The sine of the angle plus so many right angles.
  HALOCLINE_HOST_DEVICE Pair sine(unsigned further_right_angles) const {
    const std::uint64_t quadrant = to_bits(shifted_) + further_right_angles;
    const Pair unsigned_sine =
        choose(from_bits(to_bits(1) | (quadrant & 1U)) == 1, sine_of_rest(), cosine_of_rest());
    const std::uint64_t sign = (quadrant & 2U) << 62U;
    return {from_bits(to_bits(unsigned_sine.high) ^ sign), from_bits(to_bits(unsigned_sine.low) ^ sign)};
  }

 private:
  struct SineTerms {
    static constexpr double coefficient(int n) { return alternating_sign(n) / factorial(2 * n + 1); }
  };
  struct CosineTerms {
    static constexpr double coefficient(int n) { return alternating_sign(n) / factorial(2 * n); }
  };

  HALOCLINE_HOST_DEVICE Pair sine_of_rest() const {
    const double square = rest_.high * rest_.high;
    const double of_low = rest_.low * std::fma(square, -0.5, 1.0);
    return normalised(rest_.high, std::fma(rest_.high * square, series<SineTerms, 1, 8>(square), of_low));
  }

  HALOCLINE_HOST_DEVICE Pair cosine_of_rest() const {
    const Pair square = rest_ * rest_;
    const Pair head = normalised(1, -square.high / 2);
    const double tail = square.high * square.high * series<CosineTerms, 2, 9>(square.high);
    return normalised(head.high, tail + std::fma(square.low, -0.5, head.low));
  }

  double shifted_;
  Pair rest_;
};

HALOCLINE_HOST_DEVICE double sin(double x) { return SplitAngle(x).sine(0).high; }
HALOCLINE_HOST_DEVICE double cos(double x) { return SplitAngle(x).sine(1).high; }

HALOCLINE_HOST_DEVICE double tan(double x) {
  const SplitAngle split(x);
  return (split.sine(0) / split.sine(1)).rounded();
}

/// A power of two that brings a tiny size far from underflow, and one above `limit` back below that.
HALOCLINE_HOST_DEVICE double scale_for(double size, double limit) {
  const double if_small = size < 0x1p-400 ? 0x1p700 : 1;
  return size > limit ? limit * 0x1p-1024 : if_small;
}

/// The arc tangent of rise / run, where 0 <= rise <= run. It is that of a nearby slope, plus a small angle.
HALOCLINE_HOST_DEVICE Pair flat_angle(double rise, double run) {
  struct Terms {
    static constexpr double coefficient(int n) { return alternating_sign(n) / (2 * n + 1); }
  };
  const bool is_low = rise < 0.236 * run;
  const bool is_high = rise > 0.72 * run;
  const double unless_low = is_high ? 1 : 0.5;
  const double slope = is_low ? 0 : unless_low;
  const Pair angle_of_half{0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56};
  const Pair nearby = choose(is_low, {}, choose(is_high, right_angle() * Pair{0.5}, angle_of_half));
  const Pair z = exact_sum(rise, -slope * run) / exact_sum(run, slope * rise);
  const double square = z.high * z.high;
  return nearby + normalised(z.high, std::fma(z.high * square, series<Terms, 1, 13>(square), z.low));
}

/// atan2(|y|, x).
HALOCLINE_HOST_DEVICE Pair upper_angle(double y, double x) {
  const bool is_steep = std::abs(y) > std::abs(x);
  const double rise = std::abs(is_steep ? x : y);
  const double run = std::abs(is_steep ? y : x);
  const double scale = scale_for(run, 0x1p1000);
  const bool is_endless = run == infinity();
  const double endless_rise = rise == run ? 1 : 0 * rise;
  const double finite_run = run == 0 ? 1 : run * scale;
  const Pair flat = flat_angle(is_endless ? endless_rise : rise * scale, is_endless ? 1 : finite_run);
  const Pair acute = choose(is_steep, right_angle() - flat, flat);
  return choose(std::copysign(1.0, x) < 0, right_angle() * Pair{2} - acute, acute);
}

HALOCLINE_HOST_DEVICE double atan2(double y, double x) { return std::copysign(upper_angle(y, x).high, y); }
HALOCLINE_HOST_DEVICE double atan(double x) { return atan2(x, 1); }

/// The root of 1 - x^2.
HALOCLINE_HOST_DEVICE Pair other_leg(double x) {
  const Pair square = Pair{1} - exact_product(x, x);
  const double root = std::sqrt(square.high);
  const double correction = (std::fma(-root, root, square.high) + square.low) / (2 * root);
  return {root, root > 0 ? correction : 0};
}

HALOCLINE_HOST_DEVICE double asin(double x) {
  const Pair leg = other_leg(x);
  const Pair angle = upper_angle(x, leg.high);
  return std::copysign(angle.high + std::fma(-std::abs(x), leg.low, angle.low), x);
}

HALOCLINE_HOST_DEVICE double acos(double x) {
  const Pair leg = other_leg(x);
  const Pair angle = upper_angle(leg.high, x);
  return angle.high + std::fma(x, leg.low, angle.low);
}

HALOCLINE_HOST_DEVICE double hypot(double first, double second) {
  const double scale = scale_for(std::abs(first) + std::abs(second), 0x1p480);
  const double a = first * scale;
  const double b = second * scale;
  return std::sqrt(std::fma(a, a, b * b)) / scale;
}

}  // namespace halocline::math
