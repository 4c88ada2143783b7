// erf and erfc. Each is within 2 ulp for all arguments.
#pragma once

#include "kernels/formula/math/exponential.hpp"

namespace halocline::math {

/// Below this size of x, erf comes from its Taylor series. Above it, erfc comes from a fit.
inline constexpr double end_of_erf_series = 0.5;

HALOCLINE_HOST_DEVICE Pair erf_near_zero(double x) {
  struct Terms {
    static constexpr double coefficient(int n) { return alternating_sign(n) / (factorial(n) * (2 * n + 1)); }
  };
  const Pair two_over_root_of_pi{0x1.20dd750429b6dp0, 0x1.1ae3a914fed80p-56};
  const double square = x * x;
  return two_over_root_of_pi * normalised(x, x * square * series<Terms, 1, 12>(square));
}

/// With t = (x - 4) / (x + 4), this polynomial in t is (1 + 2 x) exp(x^2) erfc(x) - 1. It interpolates that
/// at the Chebyshev points of t for x from 0.5 to 28, and is right to 4e-18. The form is that of Shepherd and
/// Laframboise (1981).
struct ScaledErfcTerms {
  static constexpr double coefficient(int n) {
    constexpr std::array<double, 22> coefficients{
        0.2329951186255525,      -0.13962111684056253,    0.015379652102619027,   0.0680970542546948,
        -0.10103906603625375,    0.09373283499828751,     -0.06633036581360713,   0.03716751553818893,
        -0.01619773403826592,    0.0050319699756138135,   -0.0007577734486762808, -0.00019925671345040716,
        0.00015062249512264785,  -2.4398983809134553e-05, -1.12247322473501e-05,  5.7086428044048145e-06,
        2.9955790685567077e-07,  -8.22559563206072e-07,   6.702452833728971e-08,  1.0568025135820959e-07,
        -1.2224048303152388e-08, -1.0476718674668371e-08};
    return coefficients[n];
  }
};

/// erfc(|x|).
HALOCLINE_HOST_DEVICE double erfc_of_tail(double x) {
  constexpr double underflow = 27.5;
  const double size = limited_to(underflow, std::abs(x));
  const double fit = series<ScaledErfcTerms, 0, 21>((size - 4) / (size + 4));
  const Pair square = exact_product(size, size);
  const SplitExponent split(-square.high);
  const Pair scaled = exact_sum(1, fit) / exact_sum(1, 2 * size);
  return split.scaled((scaled * exp_of_rest(split.rest(), -square.low)).rounded());
}

HALOCLINE_HOST_DEVICE double erf(double x) {
  const double near_zero = erf_near_zero(x).rounded();
  const double in_tail = std::copysign(1 - erfc_of_tail(x), x);
  return std::abs(x) < end_of_erf_series ? near_zero : in_tail;
}

HALOCLINE_HOST_DEVICE double erfc(double x) {
  const double near_zero = (Pair{1} - erf_near_zero(x)).high;
  const double tail = erfc_of_tail(x);
  const double in_tail = x < 0 ? 2 - tail : tail;
  return std::abs(x) < end_of_erf_series ? near_zero : in_tail;
}

}  // namespace halocline::math
