#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "shapes/geometry.hpp"
#include "shapes/signed_area.hpp"

namespace halocline::shapes {

/// The number of a vertex, a triangle or a shell, from 0. Messages count from 1.
using Number = std::uint32_t;

inline constexpr Number no_number = ~Number{0};

/// Every rank holds the whole surface, so its size is limited.
inline constexpr Number most_triangles = 20'000'000;

using Triangle = std::array<Number, corner_count>;

/// Triangles that share their vertices, in the order of their file.
struct Mesh {
  std::vector<Vector3> vertices;
  std::vector<Triangle> triangles;
};

inline Corners corners_of(const Triangle& triangle, const std::vector<Vector3>& vertices) {
  return {vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]};
}

inline bool repeats_a_vertex(const Triangle& triangle) {
  return triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0];
}

/// The extent of those triangles that have an area.
inline Extent extent_of(const Mesh& mesh) {
  Extent extent = empty_extent;
  for (const Triangle& triangle : mesh.triangles) {
    const Corners corners = corners_of(triangle, mesh.vertices);
    if (!has_area(corners)) continue;
    for (const Vector3& corner : corners) extend(extent, corner);
  }
  return extent;
}

}  // namespace halocline::shapes
