// Arithmetic on vectors and extents.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "core/index.hpp"
#include "shapes/vector3.hpp"

namespace halocline::shapes {

using Vector2 = std::array<double, 2>;

inline constexpr int corner_count = 3;
using Corners = std::array<Vector3, corner_count>;

constexpr int next_corner(int corner) { return (corner + 1) % corner_count; }

inline Vector3 difference(const Vector3& to, const Vector3& from) {
  return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

inline double dot(const Vector3& a, const Vector3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double length(const Vector3& vector) { return std::hypot(vector[0], vector[1], vector[2]); }

inline Vector3 unit(const Vector3& vector) {
  const double size = length(vector);
  return {vector[0] / size, vector[1] / size, vector[2] / size};
}

inline int longest_axis(const Vector3& vector) {
  const int first = std::abs(vector[0]) >= std::abs(vector[1]) ? 0 : 1;
  return std::abs(vector[first]) >= std::abs(vector[2]) ? first : 2;
}

inline double largest_magnitude(const Vector3& vector) { return std::abs(vector[longest_axis(vector)]); }

inline Vector3 centroid(const Corners& corners) {
  Vector3 centre{};
  for (int axis = 0; axis < axis_count; ++axis)
    centre[axis] = (corners[0][axis] + corners[1][axis] + corners[2][axis]) / corner_count;
  return centre;
}

inline std::string format_point(const Vector3& point) {
  return fmt::format("({:.8g}, {:.8g}, {:.8g})", point[0], point[1], point[2]);
}

/// A point as it is seen along an axis: its other two coordinates, in their order.
inline Vector2 seen_along(int axis, const Vector3& point) {
  return {point[axis == 0 ? 1 : 0], point[axis == 2 ? 1 : 2]};
}

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

inline constexpr Extent empty_extent{.lower = {unbounded, unbounded, unbounded},
                                     .upper = {-unbounded, -unbounded, -unbounded}};

inline bool is_empty(const Extent& extent) { return extent.lower[0] > extent.upper[0]; }

inline void extend(Extent& extent, const Vector3& point) {
  for (int axis = 0; axis < axis_count; ++axis) {
    extent.lower[axis] = std::min(extent.lower[axis], point[axis]);
    extent.upper[axis] = std::max(extent.upper[axis], point[axis]);
  }
}

inline Vector3 sides_of(const Extent& extent) { return difference(extent.upper, extent.lower); }

}  // namespace halocline::shapes
