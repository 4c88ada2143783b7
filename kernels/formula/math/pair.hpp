// The tools of the kernels' own functions: series, and numbers with twice the digits of a double.
//
// The functions of the C library and of CUDA round differently. Those in this folder use only operations that
// IEEE 754 defines exactly, so they give the same bits everywhere. They have no branches, so they vectorise.
#pragma once

#include "core/exact_math.hpp"

namespace halocline::math {

/// Adding this to a number below 2^51 rounds it to a whole one, and leaves that in the lowest bits of the
/// sum.
inline constexpr double rounding_shift = 0x1.8p52;

/// NaN stays NaN.
HALOCLINE_HOST_DEVICE double limited_to(double limit, double value) {
  return std::abs(value) > limit ? std::copysign(limit, value) : value;
}

constexpr double factorial(int number) { return number < 2 ? 1 : number * factorial(number - 1); }
constexpr double alternating_sign(int number) { return number % 2 == 0 ? 1 : -1; }

/// The sum of Terms::coefficient(n) x^(n - First), for n from First to Last.
template <class Terms, int First, int Last>
HALOCLINE_HOST_DEVICE double series(double x) {
  constexpr double coefficient = Terms::coefficient(First);
  if constexpr (First == Last) {
    return coefficient;
  } else {
    return std::fma(series<Terms, First + 1, Last>(x), x, coefficient);
  }
}

/// The number high + low, where `low` is about the rounding error of `high` (Dekker, 1971).
struct Pair {
  double high = 0;
  double low = 0;

  HALOCLINE_HOST_DEVICE double rounded() const { return high + low; }
};

HALOCLINE_HOST_DEVICE Pair exact_sum(double first, double second) {
  const double sum = first + second;
  const double second_part = sum - first;
  return {sum, (first - (sum - second_part)) + (second - second_part)};
}

HALOCLINE_HOST_DEVICE Pair exact_product(double first, double second) {
  const double product = first * second;
  return {product, std::fma(first, second, -product)};
}

/// The same number, with `low` as small as it can be. `low` must not exceed `high`, unless that is zero.
HALOCLINE_HOST_DEVICE Pair normalised(double high, double low) {
  const double sum = high + low;
  return {sum, low - (sum - high)};
}

HALOCLINE_HOST_DEVICE Pair operator-(Pair pair) { return {-pair.high, -pair.low}; }

HALOCLINE_HOST_DEVICE Pair operator+(Pair first, Pair second) {
  const Pair sum = exact_sum(first.high, second.high);
  return normalised(sum.high, sum.low + (first.low + second.low));
}

HALOCLINE_HOST_DEVICE Pair operator-(Pair first, Pair second) { return first + -second; }

HALOCLINE_HOST_DEVICE Pair operator*(Pair first, Pair second) {
  const Pair product = exact_product(first.high, second.high);
  return {product.high, std::fma(first.high, second.low, std::fma(first.low, second.high, product.low))};
}

HALOCLINE_HOST_DEVICE Pair operator/(Pair dividend, Pair divisor) {
  const double inverse = 1 / divisor.high;
  const double quotient = dividend.high * inverse;
  const double rest = std::fma(-quotient, divisor.high, dividend.high) + dividend.low;
  return {quotient, std::fma(-quotient, divisor.low, rest) * inverse};
}

HALOCLINE_HOST_DEVICE Pair choose(bool condition, Pair if_true, Pair if_false) {
  return {condition ? if_true.high : if_false.high, condition ? if_true.low : if_false.low};
}

}  // namespace halocline::math
