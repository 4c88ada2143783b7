#pragma once

#include "kernels/formula/math/pair.hpp"

namespace halocline::math {

/// Finds where a rising function is zero, by Newton's method within a bracket. The caller evaluates the
/// function at `place()` until the search is done. The place is then the root, or NaN if there is none.
class RootSearch {
 public:
  HALOCLINE_HOST_DEVICE explicit RootSearch(double guess = 0) : place_(guess), last_valid_(guess) {}

  HALOCLINE_HOST_DEVICE double place() const { return place_; }
  HALOCLINE_HOST_DEVICE bool is_done() const { return is_done_; }

  /// A value of NaN says that the place is outside the function's domain.
  HALOCLINE_HOST_DEVICE void step(double value, double slope) {
    if (is_done_ || value == 0) return finish(place_);
    if (++steps_ > most_steps || (is_nan(value) && steps_ == 1)) return finish(not_a_number());
    narrow_bracket(value);
    const bool has_slope = slope > 0 && slope < infinity() && !is_nan(value);
    const double newton = place_ - value / slope;
    if (has_slope && is_close(newton, place_)) return finish(newton);

    const bool is_bracketed = below_ > -infinity() && above_ < infinity();
    const bool is_slow = is_bracketed && steps_ > 8 && steps_ % 2 == 0;
    if (has_slope && newton > below_ && newton < above_ && !is_slow) {
      place_ = newton;
    } else if (is_bracketed) {
      bisect();
    } else {
      stride_ = 2 * stride_ + std::abs(place_) / 64;
      place_ -= std::copysign(stride_, value);
    }
  }

 private:
  static constexpr int most_steps = 400;

  HALOCLINE_HOST_DEVICE static bool is_close(double first, double second) {
    return std::abs(first - second) <= std::fma(0x1p-42, std::abs(second), 0x1p-1000);
  }

  HALOCLINE_HOST_DEVICE void finish(double root) {
    place_ = root;
    is_done_ = true;
  }

  HALOCLINE_HOST_DEVICE void narrow_bracket(double value) {
    const bool is_valid = !is_nan(value);
    if (is_valid) last_valid_ = place_;
    if (is_valid ? value < 0 : place_ < last_valid_) {
      below_ = place_;
      is_valid_below_ = is_valid;
    } else {
      above_ = place_;
      is_valid_above_ = is_valid;
    }
  }

  /// A bracket that ends at the edge of the function's domain holds no root.
  HALOCLINE_HOST_DEVICE void bisect() {
    place_ = below_ / 2 + above_ / 2;
    if (is_close(below_, above_) || steps_ == most_steps)
      finish(is_valid_below_ && is_valid_above_ ? place_ : not_a_number());
  }

  double place_;
  double last_valid_;
  double below_ = -infinity();
  double above_ = infinity();
  double stride_ = 0x1p-20;  ///< Of the search for a bracket, where there is no slope to follow.
  int steps_ = 0;
  bool is_valid_below_ = false;
  bool is_valid_above_ = false;
  bool is_done_ = false;
};

}  // namespace halocline::math
