// The orientation of three points in a plane, with a sign that rounding cannot change.
#pragma once

#include <cmath>

#include "shapes/geometry.hpp"

namespace halocline::shapes {

/// Vertices have coordinates of zero or of a magnitude between these, so that no product leaves the doubles.
inline constexpr double smallest_coordinate = 1e-100;
inline constexpr double largest_coordinate = 1e50;

/// Turns -0 and magnitudes below the smallest coordinate into 0.
inline double flushed(double coordinate) {
  return std::abs(coordinate) < smallest_coordinate ? 0 : coordinate;
}

/// As `twice_signed_area`, but summed without error before it is rounded.
double exact_twice_signed_area(const Vector2& a, const Vector2& b, const Vector2& c);

/// Positive if the points turn anticlockwise. The sign is exact, and the value has 12 good digits.
inline double twice_signed_area(const Vector2& a, const Vector2& b, const Vector2& c) {
  // Rounding changes the difference by less than 2^-51 of the size of its terms.
  constexpr double least_trusted_share = 0x1p-11;
  const double left = (b[0] - a[0]) * (c[1] - a[1]);
  const double right = (b[1] - a[1]) * (c[0] - a[0]);
  const double area = left - right;
  if (std::abs(area) >= least_trusted_share * (std::abs(left) + std::abs(right))) return area;
  return exact_twice_signed_area(a, b, c);
}

/// A triangle's normal, as long as twice its area. It is zero only if the corners lie exactly on a line.
inline Vector3 area_normal(const Corners& corners) {
  const auto seen = [&](int axis) {
    return twice_signed_area(seen_along(axis, corners[0]), seen_along(axis, corners[1]),
                             seen_along(axis, corners[2]));
  };
  return {seen(0), -seen(1), seen(2)};  // x and z, in that order, are left-handed about y.
}

inline bool has_area(const Corners& corners) { return area_normal(corners) != Vector3{}; }

}  // namespace halocline::shapes
