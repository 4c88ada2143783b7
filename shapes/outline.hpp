// Bounds on what some triangles cover, when they are seen along an axis. All points lie in a unit square
// about the origin.
#pragma once

#include <array>
#include <span>

#include "shapes/geometry.hpp"

namespace halocline::shapes {

/// An upright rectangle, and a strip that may slant. The strip fits long thin triangles in any direction.
struct Outline {
  std::array<float, 2> lower;
  std::array<float, 2> upper;
  std::array<float, 2> across;  ///< The strip's unit normal.
  float strip_lower;
  float strip_upper;

  bool holds(const Vector2& point) const {
    const double offset = across[0] * point[0] + across[1] * point[1];
    const double outside = std::max(std::max(lower[0] - point[0], point[0] - upper[0]),
                                    std::max(lower[1] - point[1], point[1] - upper[1]));
    return std::max(outside, std::max(strip_lower - offset, offset - strip_upper)) <= 0;
  }
};

/// An outline in the making: an upright rectangle, and one that lies along the longest edge.
class OutlineDraft {
 public:
  OutlineDraft() = default;

  /// Bounds triangles, given as three corners each.
  explicit OutlineDraft(std::span<const Vector2> corners);

  OutlineDraft(const OutlineDraft& first, const OutlineDraft& second);

  /// Leaves a margin for all rounding, so that the outline holds every point of its triangles.
  Outline finish() const;

 private:
  struct Range {
    double lower = unbounded;
    double upper = -unbounded;

    void include(double value) {
      lower = std::min(lower, value);
      upper = std::max(upper, value);
    }
  };

  void include_in_slanted(const Vector2& point);

  std::array<Range, 2> upright_;
  Vector2 direction_{1, 0};
  double longest_edge_squared_ = 0;
  Range along_;
  Range across_;
};

}  // namespace halocline::shapes
