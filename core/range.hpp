#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace halocline {

/// The least and the greatest of some values. It starts empty, with no width and no magnitude.
struct Range {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();

  void add(double value) { merge({value, value}); }
  void merge(const Range& other) {
    // Adding zero turns -0 into 0, so that the result does not depend on the order.
    lowest = std::min(lowest, other.lowest + 0.0);
    highest = std::max(highest, other.highest + 0.0);
  }

  bool empty() const { return lowest > highest; }
  double width() const { return empty() ? 0 : highest - lowest; }
  double magnitude() const { return empty() ? 0 : std::max(std::abs(lowest), std::abs(highest)); }

  /// The size against which errors are measured: the width, but no less than a millionth of the magnitude, so
  /// that a uniform field has a scale too.
  double scale() const { return std::max(width(), 1e-6 * magnitude()); }
};

}  // namespace halocline
