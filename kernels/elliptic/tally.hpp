#pragma once

#include "kernels/elliptic/exact_operations.hpp"
#include "kernels/fields/reductions.hpp"

namespace halocline::elliptic {

/// An exact sum whose bound is a guess. It also finds the greatest term, which shows whether the guess held.
class GuessedSum {
 public:
  explicit GuessedSum(double bound) : sum_(bound), bound_(bound) {}

  HALOCLINE_HOST_DEVICE void add(double term) {
    greatest_ = greater_magnitude(greatest_, term);
    sum_.add(std::abs(term) <= bound_ ? term : 0, 0);
  }

  HALOCLINE_HOST_DEVICE void merge(const GuessedSum& other) {
    sum_.merge(other.sum_);
    greatest_ = std::max(greatest_, other.greatest_);
  }

  /// Infinite if a term was not finite.
  double greatest() const { return greatest_; }
  /// Whether the sum has all its terms, each to at least 52 bits below the greatest.
  bool is_accurate() const { return greatest_ <= bound_ && (greatest_ == 0 || greatest_ > 0x1p-30 * bound_); }
  double total() const { return sum_.total(); }

  /// Unlike std::max, it does not overlook a NaN.
  HALOCLINE_HOST_DEVICE static double greater_magnitude(double greatest, double value) {
    return std::isnan(value) ? std::numeric_limits<double>::infinity() : std::max(greatest, std::abs(value));
  }

 private:
  FixedPointSum sum_;
  double bound_;
  double greatest_ = 0;
};

/// What a measurement finds over all its cells. It does not depend on their order.
struct Tally {
  GuessedSum first;
  GuessedSum second;
  double greatest_watched = 0;

  bool is_finite() const { return std::isfinite(first.greatest() + second.greatest() + greatest_watched); }

  HALOCLINE_HOST_DEVICE void add(const Sample& sample) {
    first.add(sample.first);
    second.add(sample.second);
    greatest_watched = GuessedSum::greater_magnitude(greatest_watched, sample.watched);
  }

  HALOCLINE_HOST_DEVICE void merge(const Tally& other) {
    first.merge(other.first);
    second.merge(other.second);
    greatest_watched = std::max(greatest_watched, other.greatest_watched);
  }
};

}  // namespace halocline::elliptic
