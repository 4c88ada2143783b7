// Reductions whose results do not depend on the order of their terms, and so not on the decomposition.
// Each has `add(value, global index)` and `merge(other)`.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/hashing.hpp"
#include "kernels/fields/void_value.hpp"

namespace halocline {

/// The extremes and the checksum of a field. A void has no part in the extremes, and counts in the checksum
/// as the NaN that files have for it.
class FieldStatistics {
 public:
  template <class Real>
  HALOCLINE_HOST_DEVICE void add(Real value, Index index) {
    if (is_void(value)) {
      checksum_ += split_mix(bits_of(std::numeric_limits<Real>::quiet_NaN()), index);
      return;
    }
    const std::int64_t key = flip_negative(std::bit_cast<std::int64_t>(static_cast<double>(value)));
    lowest_ = std::min(lowest_, key);
    highest_ = std::max(highest_, key);
    checksum_ += split_mix(bits_of(value), index);
  }

  HALOCLINE_HOST_DEVICE void merge(const FieldStatistics& other) {
    lowest_ = std::min(lowest_, other.lowest_);
    highest_ = std::max(highest_, other.highest_);
    checksum_ += other.checksum_;
  }

  double min() const { return std::bit_cast<double>(flip_negative(lowest_)); }
  double max() const { return std::bit_cast<double>(flip_negative(highest_)); }
  double magnitude() const { return std::max(std::abs(min()), std::abs(max())); }
  bool finite() const { return std::isfinite(min()) && std::isfinite(max()); }
  bool overflows() const { return std::isinf(min()) || std::isinf(max()); }
  std::uint64_t checksum() const { return checksum_; }

 private:
  /// Maps a double's bits to an integer with the same order, and back. Unlike `<`, that order tells
  /// -0 from 0, and puts NaNs beyond the infinities where they cannot be missed.
  static constexpr std::int64_t flip_negative(std::int64_t bits) {
    return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
  }

  std::int64_t lowest_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t highest_ = std::numeric_limits<std::int64_t>::min();
  std::uint64_t checksum_ = 0;
};

/// The same for the values as they are after rounding to single precision.
class StatisticsInSingle : public FieldStatistics {
 public:
  template <class Real>
  HALOCLINE_HOST_DEVICE void add(Real value, Index index) {
    FieldStatistics::add(static_cast<float>(value), index);
  }
};

/// The power of two that scales any magnitude up to `bound` to below 2^bits.
inline double fixed_point_scale(double bound, int bits) {
  int exponent = 0;
  std::frexp(bound, &exponent);
  return std::ldexp(1.0, std::min(bits - exponent, std::numeric_limits<double>::max_exponent - 1));
}

/// A sum in 128-bit fixed point, of up to 2^44 finite values. It is given a bound on their magnitude, and
/// drops whatever lies more than 82 bits below that. Sums that are merged must have the same bound. Voids
/// are left out.
class FixedPointSum {
 public:
  explicit FixedPointSum(double bound) : scale_(fixed_point_scale(bound, whole_bits)) {}

  template <class Real>
  HALOCLINE_HOST_DEVICE void add(Real value, Index /*index*/) {
    if (!is_void(value)) total_ += units_of(value);
  }

  void add_copies(double value, Index count) { total_ += units_of(value) * count; }

  HALOCLINE_HOST_DEVICE void merge(const FixedPointSum& other) { total_ += other.total_; }

  double total() const { return mean(1); }

  /// Divides before it rounds, so that the mean of a constant field is exactly that constant.
  double mean(Index count) const {
    const Wide quotient = total_ / count;
    const double remainder = static_cast<double>(total_ % count) / static_cast<double>(count);
    return (static_cast<double>(quotient) + remainder) / fraction_units / scale_;
  }

 private:
  using Wide = __int128_t;
  static constexpr int whole_bits = 62;
  static constexpr int fraction_units = 1 << 20;

  HALOCLINE_HOST_DEVICE Wide units_of(double value) const {
    const double scaled = value * scale_;
    const auto whole = static_cast<std::int64_t>(scaled);
    const auto fraction = static_cast<std::int64_t>((scaled - static_cast<double>(whole)) * fraction_units);
    return Wide{whole} * fraction_units + fraction;
  }

  Wide total_ = 0;
  double scale_;
};

}  // namespace halocline
