// Sums over cells. Each term is rounded to a whole number of units before it is added, so no
// sum depends on the order of its terms. They keep fewer digits than a FixedPointSum, and take less time.
#pragma once

#include <bit>
#include <limits>

#include "core/host_device.hpp"
#include "kernels/fields/reductions.hpp"

namespace halocline {

/// The greatest magnitude among some values, to six digits. A NaN counts as greater than infinity.
class GreatestMagnitude {
 public:
  HALOCLINE_HOST_DEVICE void add(double value) {
    constexpr std::uint64_t without_sign = 0x7FFFFFFF;
    const auto own = static_cast<std::int32_t>((std::bit_cast<std::uint64_t>(value) >> 32U) & without_sign);
    leading_bits_ = own > leading_bits_ ? own : leading_bits_;
  }

  HALOCLINE_HOST_DEVICE void merge(const GreatestMagnitude& other) {
    leading_bits_ = std::max(leading_bits_, other.leading_bits_);
  }

#ifdef __CUDACC__
  /// Merges those of a whole warp into one in the device's memory.
  __device__ void merge_warp_into(GreatestMagnitude& total) const {
    std::int32_t bits = leading_bits_;
    for (int lanes = 16; lanes > 0; lanes /= 2) bits = max(bits, __shfl_xor_sync(~0U, bits, lanes));
    const bool is_first_lane =
        (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32 == 0;
    if (is_first_lane && bits > total.leading_bits_) atomicMax(&total.leading_bits_, bits);
  }
#endif

  double value() const { return std::bit_cast<double>(static_cast<std::uint64_t>(leading_bits_) << 32U); }

 private:
  std::int32_t leading_bits_ = 0;
};

/// A sum whose unit follows from a guess at its greatest term. It also finds that term, which shows whether
/// the guess held.
class GuessedSum {
 public:
  /// The sum of at most `most_terms` terms.
  struct Part {
    static constexpr int most_terms = 4096;

    std::uint64_t units = 0;
    GreatestMagnitude greatest;
  };

  explicit GuessedSum(double bound) : scale_(fixed_point_scale(bound, term_bits)) {}

  HALOCLINE_HOST_DEVICE void add_to(Part& part, double term) const {
    // Numbers of this size are whole, and their last bits count in units.
    constexpr double rounder = 0x1.8p52;
    part.units +=
        std::bit_cast<std::uint64_t>(std::fma(term, scale_, rounder)) - std::bit_cast<std::uint64_t>(rounder);
    part.greatest.add(term);
  }

  HALOCLINE_HOST_DEVICE void add(const Part& part) {
    units_ += static_cast<std::int64_t>(part.units);
    greatest_.merge(part.greatest);
  }

  HALOCLINE_HOST_DEVICE void merge(const GuessedSum& other) {
    units_ += other.units_;
    greatest_.merge(other.greatest_);
  }

  double greatest() const { return greatest_.value(); }

  /// Whether the greatest term has neither overflowed nor kept fewer than 32 bits.
  bool is_accurate() const {
    const double units = greatest() * scale_;
    return units == 0 || (units >= 0x1p32 && units < std::ldexp(1.0, term_bits));
  }

  double total() const { return static_cast<double>(units_) / scale_; }

 private:
  static constexpr int term_bits = 50;

  __int128_t units_ = 0;
  double scale_;
  GreatestMagnitude greatest_;
};

/// What a measurement gives for one cell: the terms of up to two sums, and a value whose greatest magnitude
/// is wanted.
struct Sample {
  double first = 0;
  double second = 0;
  double watched = 0;
};

/// What a measurement finds over all its cells.
struct Tally {
  struct Part {
    GuessedSum::Part first;
    GuessedSum::Part second;
    GreatestMagnitude watched;
  };

  GuessedSum first;
  GuessedSum second;
  GreatestMagnitude watched{};

  /// Calls `measure(an empty tally)`, and calls it again if the guessed bounds of the sums prove wrong.
  template <class Measure>
  static Tally of(const Measure& measure, double first_bound, double second_bound = 0) {
    const Tally tally = measure(Tally{GuessedSum(first_bound), GuessedSum(second_bound)});
    if (!tally.is_finite() || (tally.first.is_accurate() && tally.second.is_accurate())) return tally;
    return measure(Tally{GuessedSum(tally.first.greatest()), GuessedSum(tally.second.greatest())});
  }

  bool is_finite() const { return std::isfinite(first.greatest() + second.greatest() + watched.value()); }

  HALOCLINE_HOST_DEVICE void add_to(Part& part, const Sample& sample) const {
    first.add_to(part.first, sample.first);
    second.add_to(part.second, sample.second);
    part.watched.add(sample.watched);
  }

  HALOCLINE_HOST_DEVICE void add(const Part& part) {
    first.add(part.first);
    second.add(part.second);
    watched.merge(part.watched);
  }

  HALOCLINE_HOST_DEVICE void merge(const Tally& other) {
    first.merge(other.first);
    second.merge(other.second);
    watched.merge(other.watched);
  }
};

}  // namespace halocline
