#include <gtest/gtest.h>

#include <cmath>
#include <future>
#include <numbers>

#include "core/hashing.hpp"
#include "shapes/signed_area.hpp"
#include "tests/shapes/solids.hpp"

namespace halocline::test {
namespace {

/// A prism of radius 1 from z = 0 to 10, as CAD programs cut it: long thin sides, and fans from one corner.
Triangles thin_faced_prism(int sides) {
  const auto rim = [&](int corner, double z) {
    const double angle = 2 * std::numbers::pi * (corner % sides) / sides;
    return Vector3{std::cos(angle), std::sin(angle), z};
  };
  Triangles triangles;
  for (int side = 0; side < sides; ++side) {
    triangles.insert(triangles.end(), {{rim(side, 0), rim(side + 1, 0), rim(side + 1, 10)},
                                       {rim(side, 0), rim(side + 1, 10), rim(side, 10)},
                                       {rim(0, 10), rim(side, 10), rim(side + 1, 10)},
                                       {rim(0, 0), rim(side + 1, 0), rim(side, 0)}});
  }
  return triangles;
}

/// The length of a line within a convex solid, from the planes of all its triangles.
double chord_of_convex(const Triangles& triangles, int axis, const Vector3& point) {
  double enters = -shapes::unbounded;
  double leaves = shapes::unbounded;
  for (const shapes::Corners& corners : triangles) {
    if (!shapes::has_area(corners)) continue;
    const Vector3 normal = shapes::area_normal(corners);
    const double distance = shapes::dot(normal, shapes::difference(corners[0], point)) / normal[axis];
    if (normal[axis] > 0) leaves = std::min(leaves, distance);
    if (normal[axis] < 0) enters = std::max(enters, distance);
  }
  return std::max(leaves - enters, 0.0);
}

bool runs_along_an_edge(const Triangles& triangles, int axis, const Vector3& point) {
  const auto is_on_line = [&](const Vector3& corner) {
    return shapes::seen_along(axis, corner) == shapes::seen_along(axis, point);
  };
  return std::any_of(triangles.begin(), triangles.end(), [&](const shapes::Corners& corners) {
    return std::count_if(corners.begin(), corners.end(), is_on_line) == 2;
  });
}

double total_chord(const Positions& positions) {
  double chord = 0;
  for (std::size_t entry = 0; entry < positions.size(); entry += 2)
    chord += positions.at(entry + 1) - positions[entry];
  return chord;
}

TEST(Crossings, SignedAreaIsExactWhereRoundingHidesIt) {
  for (int i = 0; i < 32; ++i) {
    for (int j = 0; j < 32; ++j) {
      const shapes::Vector2 near_line{0.5 + i * 0x1p-53, 0.5 + j * 0x1p-53};
      ASSERT_EQ(shapes::twice_signed_area(near_line, {12, 12}, {24, 24}), 12 * (j - i) * 0x1p-53);
    }
  }
  EXPECT_EQ(shapes::twice_signed_area({0, 0}, {0x1p30 + 1, 0x1p30}, {0x1p30, 0x1p30 - 1}), -1);
}

TEST(Crossings, ABoxHoldsItsLowerFacesAndNotItsUpper) {
  const auto in_box = [](const Vector3& point) { return in_cuboid(point, {0, 1, 2}, {4, 3, 8}); };
  EXPECT_TRUE(is_solid_where(cuboid({0, 1, 2}, {4, 3, 8}), in_box));
  EXPECT_TRUE(is_solid_where(subdivided(cuboid({0, 1, 2}, {4, 3, 8}), 3), in_box));
}

TEST(Crossings, ABoxIsExactToTheLastBit) {
  const Vector3 lower{0.1, 0, -1e-7};
  const Vector3 upper{0.7, 1.0 / 3, 1e5 / 7};
  const ClosedSurface box = surface_of(subdivided(cuboid(lower, upper), 2));
  for (int axis = 0; axis < axis_count; ++axis) {
    for (const int across : {(axis + 1) % axis_count, (axis + 2) % axis_count}) {
      const auto found_at = [&](double coordinate) {
        Vector3 point{0.3, 0.2, 17.1};
        point[across] = coordinate;
        point[axis] = std::nan("");
        return positions_along(box, axis, point);
      };
      EXPECT_EQ(found_at(lower[across]), Positions({lower[axis], upper[axis]}));
      EXPECT_EQ(found_at(std::nextafter(upper[across], -1)), Positions({lower[axis], upper[axis]}));
      for (const double outside : {std::nextafter(lower[across], -1), upper[across], 1e308, std::nan("")})
        EXPECT_EQ(found_at(outside), Positions()) << outside;
    }
  }
}

TEST(Crossings, AnOctahedronIsExactThroughItsVerticesAndEdges) {
  for (const int subdivisions : {0, 2}) {
    const ClosedSurface surface = surface_of(subdivided(octahedron(4), subdivisions));
    for (const Vector3& point : half_lattice(-5, 5)) {
      for (int axis = 0; axis < axis_count; ++axis) {
        const auto [first, second] = shapes::seen_along(axis, point);
        const double half = 4 - std::abs(first) - std::abs(second);
        ASSERT_EQ(positions_along(surface, axis, point), half > 0 ? Positions({-half, half}) : Positions());
      }
    }
  }
}

TEST(Crossings, NormalsAreThoseOfTheFaces) {
  const ClosedSurface surface = surface_of(mapped(cube_between(-1, 1), tilted));
  for (int face = 0; face < axis_count; ++face) {
    Vector3 normal{};
    normal[face] = 1;
    normal = tilted(normal);
    std::vector<SurfaceCrossing> found;
    surface.crossings(face, normal, found);
    ASSERT_EQ(found.size(), 2);
    EXPECT_NEAR(found[1].position, normal[face], 1e-14);
    EXPECT_NEAR(std::abs(shapes::dot(found[1].normal, normal)), 1, 1e-14);
    EXPECT_NEAR(shapes::length(found[1].normal), 1, 1e-14);
  }
}

TEST(Crossings, AnIcosphereIsCrossedAtEachOfItsVertices) {
  const Triangles sphere = icosphere(3);
  const ClosedSurface surface = surface_of(sphere);
  for (const shapes::Corners& corners : sphere) {
    for (int axis = 0; axis < axis_count; ++axis) {
      const double half = std::abs(corners[0][axis]);
      const Positions found = positions_along(surface, axis, corners[0]);
      if (found.empty() && runs_along_an_edge(sphere, axis, corners[0])) continue;
      ASSERT_EQ(found, half > 0 ? Positions({-half, half}) : Positions());
    }
  }
}

TEST(Crossings, ConvexSolidsAgreeWithTheirPlanesNearEdges) {
  for (const Triangles& solid : {mapped(icosphere(2), tilted), mapped(thin_faced_prism(200), tilted)}) {
    const ClosedSurface surface = surface_of(solid);
    Index draw = 0;
    for (const auto& [from, to, third] : solid) {
      const double share = uniform_random(1, ++draw);
      const int axis = static_cast<int>(draw % axis_count);
      Vector3 point{};
      for (int each = 0; each < axis_count; ++each)
        point[each] = from[each] + share * (to[each] - from[each]);
      ASSERT_NEAR(total_chord(positions_along(surface, axis, point)), chord_of_convex(solid, axis, point),
                  1e-6);
    }
  }
}

TEST(Crossings, ALineInASlantedWallCountsAsMovedUpTheFirstAxis) {
  const auto sheared = [](const Vector3& point) { return Vector3{point[0] + point[1], point[1], point[2]}; };
  const ClosedSurface surface = surface_of(mapped(cube_between(0, 2), sheared));
  EXPECT_EQ(positions_along(surface, 2, {0.3, 0.3, 0}), Positions({0, 2}));
  EXPECT_EQ(positions_along(surface, 2, {std::nextafter(0.3, 0), 0.3, 0}), Positions());
  EXPECT_EQ(positions_along(surface, 2, {2.75, 0.75, 0}), Positions());
  EXPECT_EQ(positions_along(surface, 2, {std::nextafter(2.75, 0), 0.75, 0}), Positions({0, 2}));
}

TEST(Crossings, ThreadsGetTheSameAnswers) {
  const ClosedSurface surface = surface_of(icosphere(2) + cube_between(0, 2));
  const auto sweep = [&] {
    std::vector<Positions> all;
    for (const Vector3& point : half_lattice(-6, 6))
      all.push_back(positions_along(surface, 1, {point[0] / 4, 0, point[2] / 4}));
    return all;
  };
  auto other = std::async(std::launch::async, sweep);
  const std::vector<Positions> own = sweep();
  EXPECT_EQ(other.get(), own);
}

}  // namespace
}  // namespace halocline::test
