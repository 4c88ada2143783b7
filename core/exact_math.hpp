// Functions that expressions and compiled formulas share. They give the same bits on the host and on a GPU.
#pragma once

#include "core/host_device.hpp"

namespace halocline::math {

HALOCLINE_HOST_DEVICE double from_bits(std::uint64_t bits) { return std::bit_cast<double>(bits); }
HALOCLINE_HOST_DEVICE std::uint64_t to_bits(double value) { return std::bit_cast<std::uint64_t>(value); }

HALOCLINE_HOST_DEVICE double infinity() { return from_bits(0x7FF0000000000000U); }
HALOCLINE_HOST_DEVICE double not_a_number() { return from_bits(0x7FF8000000000000U); }
HALOCLINE_HOST_DEVICE bool is_nan(double value) { return !(value <= infinity()); }

// Unlike fmin and fmax, these two pass a NaN on, so that it is reported.
HALOCLINE_HOST_DEVICE double min(double a, double b) { return a < b || is_nan(a) ? a : b; }
HALOCLINE_HOST_DEVICE double max(double a, double b) { return a > b || is_nan(a) ? a : b; }

/// With the sign of the divisor, so that it is periodic across zero. Every library's fmod is exact.
HALOCLINE_HOST_DEVICE double mod(double dividend, double divisor) {
  const double remainder = std::fmod(dividend, divisor);
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

}  // namespace halocline::math
