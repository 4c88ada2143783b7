// The operations of a formula. The CPU's evaluator and the source text for a GPU both call these.
#pragma once

#include "core/exact_math.hpp"
#include "core/split_mix.hpp"
#include "kernels/formula/math/error_function.hpp"
#include "kernels/formula/math/trigonometric.hpp"

namespace halocline::math {

HALOCLINE_HOST_DEVICE double add(double a, double b) { return a + b; }
HALOCLINE_HOST_DEVICE double subtract(double a, double b) { return a - b; }
HALOCLINE_HOST_DEVICE double multiply(double a, double b) { return a * b; }
HALOCLINE_HOST_DEVICE double divide(double a, double b) { return a / b; }
HALOCLINE_HOST_DEVICE double fma(double a, double b, double c) { return std::fma(a, b, c); }
HALOCLINE_HOST_DEVICE double negate(double a) { return -a; }
HALOCLINE_HOST_DEVICE double abs(double a) { return std::abs(a); }
HALOCLINE_HOST_DEVICE double sqrt(double a) { return std::sqrt(a); }
HALOCLINE_HOST_DEVICE double floor(double a) { return std::floor(a); }
HALOCLINE_HOST_DEVICE double copysign(double size, double sign) { return std::copysign(size, sign); }

// A condition is 1 or 0.
HALOCLINE_HOST_DEVICE double less(double a, double b) { return a < b ? 1 : 0; }
HALOCLINE_HOST_DEVICE double at_most(double a, double b) { return a <= b ? 1 : 0; }
HALOCLINE_HOST_DEVICE double equal(double a, double b) { return a == b ? 1 : 0; }
HALOCLINE_HOST_DEVICE double select(double condition, double if_true, double if_false) {
  return condition != 0 ? if_true : if_false;
}

HALOCLINE_HOST_DEVICE double random(double seed, double cell) {
  const bool is_valid = !is_nan(seed) && std::abs(cell) < 0x1p62;
  return is_valid ? uniform_random(seed, static_cast<Index>(cell)) : not_a_number();
}

/// The value of a Piecewise with these rows.
HALOCLINE_HOST_DEVICE double piecewise(const double* rows, int halvings, int degree, double x) {
  const int row_length = degree + 3;
  int row = 0;
  for (int halving = halvings - 1; halving >= 0; --halving) {
    const int later = row + (row_length << halving);
    row = rows[later] <= x ? later : row;
  }
  const double distance = x - rows[row + 1];
  double value = rows[row + 2 + degree];
  for (int power = degree - 1; power >= 0; --power) value = std::fma(value, distance, rows[row + 2 + power]);
  return value;
}

}  // namespace halocline::math

/// Each function above that takes only numbers, with about the additions that it costs.
// clang-format off
#define HALOCLINE_FOR_EACH_FUNCTION(ONE)                                                                        \
  ONE(add, 1) ONE(subtract, 1) ONE(multiply, 1) ONE(divide, 10) ONE(fma, 1) ONE(negate, 0) ONE(abs, 0)          \
  ONE(sqrt, 10) ONE(floor, 4) ONE(copysign, 1) ONE(min, 2) ONE(max, 2) ONE(less, 1)                             \
  ONE(at_most, 1) ONE(equal, 1) ONE(select, 1) ONE(mod, 50) ONE(random, 40) ONE(exp, 22) ONE(log, 80)           \
  ONE(log10, 80) ONE(power, 130) ONE(cosh, 80) ONE(sinh, 80) ONE(tanh, 80) ONE(sin, 50) ONE(cos, 50)            \
  ONE(tan, 70) ONE(atan, 90) ONE(atan2, 90) ONE(asin, 120) ONE(acos, 120) ONE(hypot, 30) ONE(erf, 130)          \
  ONE(erfc, 130)
// clang-format on
