// Simple solids as lists of triangles, and as STL files.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "shapes/geometry.hpp"
#include "shapes/stl.hpp"
#include "tests/support/errors.hpp"

namespace halocline::test {

using Triangles = std::vector<shapes::Corners>;
using Positions = std::vector<double>;

inline Triangles operator+(Triangles first, const Triangles& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Triangles inside_out(Triangles triangles) {
  for (shapes::Corners& corners : triangles) std::swap(corners[0], corners[2]);
  return triangles;
}

inline Triangles mapped(Triangles triangles, const std::function<Vector3(const Vector3&)>& map) {
  for (shapes::Corners& corners : triangles)
    for (Vector3& corner : corners) corner = map(corner);
  return triangles;
}

/// Two triangles for each face, in the order lower x, upper x, lower y and so on.
inline Triangles cuboid(const Vector3& lower, const Vector3& upper) {
  Triangles triangles;
  for (int axis = 0; axis < axis_count; ++axis) {
    for (const double level : {lower[axis], upper[axis]}) {
      const auto corner = [&](const Vector3& first, const Vector3& second) {
        Vector3 point = first;
        point[axis] = level;
        point[(axis + 2) % axis_count] = second[(axis + 2) % axis_count];
        return point;
      };
      const Triangles face{{corner(lower, lower), corner(upper, lower), corner(upper, upper)},
                           {corner(lower, lower), corner(upper, upper), corner(lower, upper)}};
      triangles = triangles + (level == upper[axis] ? face : inside_out(face));
    }
  }
  return triangles;
}

inline Triangles cube_between(double lower, double upper) {
  return cuboid({lower, lower, lower}, {upper, upper, upper});
}

inline Triangles octahedron(double radius) {
  Triangles triangles;
  for (const double x : {-radius, radius}) {
    for (const double y : {-radius, radius}) {
      for (const double z : {-radius, radius}) {
        const Triangles face{{Vector3{x, 0, 0}, Vector3{0, y, 0}, Vector3{0, 0, z}}};
        triangles = triangles + (x * y * z > 0 ? face : inside_out(face));
      }
    }
  }
  return triangles;
}

/// Divides each triangle into four, `times` times over.
inline Triangles subdivided(const Triangles& triangles, int times) {
  if (times == 0) return triangles;
  const auto middle = [](const Vector3& a, const Vector3& b) {
    return Vector3{(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2};
  };
  Triangles finer;
  for (const auto& [a, b, c] : triangles) {
    const Vector3 ab = middle(a, b);
    const Vector3 bc = middle(b, c);
    const Vector3 ca = middle(c, a);
    finer.insert(finer.end(), {{a, ab, ca}, {ab, b, bc}, {ca, bc, c}, {ab, bc, ca}});
  }
  return subdivided(finer, times - 1);
}

/// Its vertices lie on the unit sphere.
inline Triangles icosphere(int subdivisions) {
  // An icosahedron's vertices divide an octahedron's edges in the golden ratio.
  const double golden = (1 + std::sqrt(5.0)) / 2;
  Triangles triangles;
  for (const shapes::Corners& face : octahedron(1)) {
    const auto [x, y, z] = shapes::centroid(face);
    const Vector3 signs{std::copysign(1, x), std::copysign(1, y), std::copysign(1, z)};
    Triangles part{{Vector3{golden, 1, 0}, Vector3{0, golden, 1}, Vector3{1, 0, golden}}};
    if (x > 0) part.push_back({Vector3{1, 0, golden}, Vector3{0, golden, 1}, Vector3{-1, 0, golden}});
    if (y > 0) part.push_back({Vector3{golden, 1, 0}, Vector3{1, 0, golden}, Vector3{golden, -1, 0}});
    if (z > 0) part.push_back({Vector3{0, golden, 1}, Vector3{golden, 1, 0}, Vector3{0, golden, -1}});
    part = mapped(part, [&](const Vector3& p) {
      return Vector3{signs[0] * p[0], signs[1] * p[1], signs[2] * p[2]};
    });
    triangles = triangles + (x * y * z > 0 ? part : inside_out(part));
  }
  return mapped(subdivided(triangles, subdivisions), shapes::unit);
}

/// A rotation that leaves no face square to an axis.
inline Vector3 tilted(const Vector3& point) {
  const auto [x, y, z] = point;
  return {(2 * x - y + 2 * z) / 3, (2 * x + 2 * y - z) / 3, (2 * y + 2 * z - x) / 3};
}

/// Keeps every bit of the coordinates.
inline std::string text_stl(const Triangles& triangles) {
  std::string text = "solid part\n";
  for (const shapes::Corners& corners : triangles) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const auto& [x, y, z] : corners) text += fmt::format("vertex {} {} {}\n", x, y, z);
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid part\n";
}

inline std::string binary_stl(const Triangles& triangles, std::string title = "") {
  std::string bytes = std::move(title);
  bytes.resize(80, ' ');
  const auto append = [&](std::uint32_t word) {
    for (const unsigned shift : {0U, 8U, 16U, 24U}) bytes += static_cast<char>(word >> shift);
  };
  append(triangles.size());
  for (const shapes::Corners& corners : triangles) {
    bytes.append(12, '\xFF');  // A normal of NaNs.
    for (const Vector3& corner : corners)
      for (const double coordinate : corner)
        append(std::bit_cast<std::uint32_t>(static_cast<float>(coordinate)));
    bytes.append(2, '\0');
  }
  return bytes;
}

inline ClosedSurface surface_of(const Triangles& triangles) { return parse_stl(text_stl(triangles)); }

inline std::string stl_refusal(const std::string& bytes) {
  return refusal_of([&] { parse_stl(bytes); });
}

inline Positions positions_along(const ClosedSurface& surface, int axis, const Vector3& point) {
  std::vector<SurfaceCrossing> found(1);
  surface.crossings(axis, point, found);
  Positions positions;
  for (const SurfaceCrossing& crossing : found) positions.push_back(crossing.position);
  return positions;
}

inline bool in_cuboid(const Vector3& point, const Vector3& lower, const Vector3& upper) {
  for (int axis = 0; axis < axis_count; ++axis)
    if (point[axis] < lower[axis] || point[axis] >= upper[axis]) return false;
  return true;
}

inline bool in_cube(const Vector3& point, double lower, double upper) {
  return in_cuboid(point, {lower, lower, lower}, {upper, upper, upper});
}

/// The points with whole or half coordinates from `first` to `last`.
inline std::vector<Vector3> half_lattice(int first, int last) {
  std::vector<Vector3> points;
  for (int x = 2 * first; x <= 2 * last; ++x)
    for (int y = 2 * first; y <= 2 * last; ++y)
      for (int z = 2 * first; z <= 2 * last; ++z) points.push_back({x / 2.0, y / 2.0, z / 2.0});
  return points;
}

/// Whether lines along all axes put exactly the expected points of a lattice from -1 to 9 inside.
inline testing::AssertionResult is_solid_where(const Triangles& triangles,
                                               const std::function<bool(const Vector3&)>& expected) {
  const ClosedSurface surface = surface_of(triangles);
  for (const Vector3& point : half_lattice(-1, 9)) {
    for (int axis = 0; axis < axis_count; ++axis) {
      const Positions found = positions_along(surface, axis, point);
      const bool inside =
          (std::upper_bound(found.begin(), found.end(), point[axis]) - found.begin()) % 2 != 0;
      const bool rises = std::adjacent_find(found.begin(), found.end(), std::greater_equal()) == found.end();
      if (found.size() % 2 != 0 || !rises || inside != expected(point))
        return testing::AssertionFailure() << "wrong at " << shapes::format_point(point) << " along " << axis;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace halocline::test
