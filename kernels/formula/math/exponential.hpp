// Exponentials, logarithms, powers and hyperbolic functions. Each is within 2 ulp for all arguments.
#pragma once

#include "kernels/formula/math/pair.hpp"

namespace halocline::math {

HALOCLINE_HOST_DEVICE Pair log_of_two() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }

/// Beyond this, an exponential is zero or infinite.
inline constexpr double greatest_exponent = 760;

struct ExponentialTerms {
  static constexpr double coefficient(int n) { return 1 / factorial(n); }
};

/// Writes e^x as 2^twos e^rest, with a rest of at most log(2) / 2.
class SplitExponent {
 public:
  HALOCLINE_HOST_DEVICE explicit SplitExponent(double x)
      : limited_(limited_to(greatest_exponent, x)),
        shifted_(std::fma(limited_, 0x1.71547652b82fep0, shift)) {}

  HALOCLINE_HOST_DEVICE double twos() const { return shifted_ - shift; }

  /// Its high part is exact.
  HALOCLINE_HOST_DEVICE Pair rest() const {
    return {std::fma(twos(), -log_of_two().high, limited_), twos() * -log_of_two().low};
  }

  HALOCLINE_HOST_DEVICE double rounded_rest() const {
    return std::fma(twos(), -log_of_two().low, rest().high);
  }

  /// The value times 2^twos. That takes two factors, since one could overflow where the result does not.
  HALOCLINE_HOST_DEVICE double scaled(double value) const {
    const std::uint64_t both = to_bits(shifted_) & 0xFFFU;
    const std::uint64_t first = both / 2;
    return value * from_bits(first << 52U) * from_bits((both - first) << 52U);
  }

 private:
  /// It leaves the sum of the two factors' biased exponents in the lowest bits.
  static constexpr double shift = rounding_shift + 2 * 1023;

  double limited_;
  double shifted_;
};

HALOCLINE_HOST_DEVICE double exp(double x) {
  const SplitExponent split(x);
  return split.scaled(series<ExponentialTerms, 0, 13>(split.rounded_rest()));
}

/// e^(rest + extra), for the rest of a SplitExponent and an extra below 1e-12.
HALOCLINE_HOST_DEVICE Pair exp_of_rest(Pair rest, double extra = 0) {
  const double r = rest.high;
  const Pair half_square = exact_product(r, r / 2);
  const double tail = 2 * half_square.high * r * series<ExponentialTerms, 3, 14>(r);
  const Pair head = exact_sum(1, r) + half_square;
  return normalised(head.high, head.low + std::fma(rest.low + extra, head.high + tail, tail));
}

/// For a finite x above zero. With x = 2^e m and s = (m - 1) / (m + 1), it is e log 2 + 2 (s + s^3 / 3 +
/// ...).
HALOCLINE_HOST_DEVICE Pair log_as_pair(double x) {
  struct Terms {
    static constexpr double coefficient(int n) { return 1.0 / (2 * n + 1); }
  };
  const std::uint64_t least_mantissa = to_bits(0x1.6a09e667f3bcdp-1);  // The root of 1/2.
  const bool is_subnormal = x < 0x1p-1022;
  const std::uint64_t bits = to_bits(x * (is_subnormal ? 0x1p54 : 1)) + (to_bits(1) - least_mantissa);
  const double biased_exponent = from_bits(to_bits(0x1p52) | bits >> 52U) - 0x1p52;
  const double exponent = biased_exponent - (is_subnormal ? 1023 + 54 : 1023);
  const double mantissa = from_bits((bits & 0xFFFFFFFFFFFFFU) + least_mantissa);

  const Pair s = Pair{mantissa - 1} / exact_sum(mantissa, 1);
  const Pair square = s * s;
  const Pair third{0x1.5555555555555p-2, 0x1.5555555555555p-56};
  const Pair half = s + s * square * (third + square * Pair{series<Terms, 2, 13>(square.high)});
  return Pair{exponent} * log_of_two() + Pair{2 * half.high, 2 * half.low};
}

/// `usual` if x is finite and above zero, and otherwise what any logarithm gives.
HALOCLINE_HOST_DEVICE double logarithm_or(double usual, double x) {
  const double unless_positive = x == 0 ? -infinity() : not_a_number();
  const double if_positive = x < infinity() ? usual : x;
  return x > 0 ? if_positive : unless_positive;
}

HALOCLINE_HOST_DEVICE double log(double x) { return logarithm_or(log_as_pair(x).rounded(), x); }

HALOCLINE_HOST_DEVICE double log10(double x) {
  const Pair log10_of_e{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  return logarithm_or((log_as_pair(x) * log10_of_e).rounded(), x);
}

/// A negative base needs a whole exponent. NaN in either argument gives NaN, unless the exponent is 0.
HALOCLINE_HOST_DEVICE double power(double base, double exponent) {
  const double size = std::abs(base);
  const Pair logarithm = log_as_pair(size);
  const Pair product = Pair{exponent} * Pair{logarithm_or(logarithm.high, size), logarithm.low};
  const SplitExponent split(product.high);
  const double extra = std::abs(product.high) < greatest_exponent ? product.low : 0;
  const double magnitude = split.scaled(exp_of_rest(split.rest(), extra).high);

  const bool is_whole = std::floor(exponent) == exponent;
  const double if_whole =
      std::floor(exponent / 2) == exponent / 2 ? magnitude : std::copysign(magnitude, base);
  const double if_fractional = base < 0 ? not_a_number() : magnitude;
  const double result = is_whole ? if_whole : if_fractional;
  return exponent == 0 ? 1 : result;
}

/// (e^x + sign e^-x) / 2, for an x that is not negative.
HALOCLINE_HOST_DEVICE double mean_of_exponentials(double x, double sign) {
  const SplitExponent split(x);
  const Pair rising = exp_of_rest(split.rest());
  const double share = split.twos() > 40 ? 0 : sign / split.scaled(split.scaled(1));
  return split.scaled((rising + Pair{share} / rising).high / 2);
}

/// Below this, x is sinh(x) and tanh(x) to the last bit.
inline constexpr double least_curved = 0x1p-27;

HALOCLINE_HOST_DEVICE double cosh(double x) { return mean_of_exponentials(std::abs(x), 1); }

HALOCLINE_HOST_DEVICE double sinh(double x) {
  const double result = std::copysign(mean_of_exponentials(std::abs(x), -1), x);
  return std::abs(x) < least_curved ? x : result;
}

HALOCLINE_HOST_DEVICE double tanh(double x) {
  constexpr double saturation = 25;
  const SplitExponent split(2 * limited_to(saturation, std::abs(x)));
  const Pair growth = exp_of_rest(split.rest()) * Pair{split.scaled(1)};
  const double result = std::copysign(((growth - Pair{1}) / (growth + Pair{1})).rounded(), x);
  return std::abs(x) < least_curved ? x : result;
}

}  // namespace halocline::math
