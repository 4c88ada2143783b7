#include <gtest/gtest.h>

#include "core/hashing.hpp"
#include "tests/shapes/solids.hpp"

namespace halocline::test {
namespace {

bool in_cube_of_four(const Vector3& point) { return in_cube(point, 0, 4); }

/// Moves each corner of each triangle separately, by up to `reach` on each axis.
Triangles shaken(const Triangles& triangles, double reach) {
  Index draw = 0;
  return mapped(triangles, [&](Vector3 point) {
    for (double& coordinate : point) coordinate += reach * (2 * uniform_random(7, draw++) - 1);
    return point;
  });
}

TEST(Closing, RefusesAHoleAndSaysWhere) {
  Triangles open = cube_between(0, 4);
  open.pop_back();
  EXPECT_THAT(
      stl_refusal(text_stl(open)),
      HasSubstr("not closed: it has 3 open edges, such as that of triangle 2 from (0, 0, 4) to (0, 4, 4)"));
}

TEST(Closing, RefusesARepeatedTriangle) {
  EXPECT_THAT(stl_refusal(text_stl(cube_between(0, 4) + Triangles{cube_between(0, 4)[5]})),
              HasSubstr("3 open edges"));
}

TEST(Closing, RefusesAnyFlippedTriangleAndSaysWhere) {
  for (std::size_t flipped = 0; flipped < octahedron(1).size(); ++flipped) {
    Triangles solid = octahedron(1);
    std::swap(solid[flipped][0], solid[flipped][1]);
    EXPECT_THAT(stl_refusal(text_stl(solid)), AllOf(HasSubstr("face opposite ways at 3 edges"),
                                                    HasSubstr(fmt::format(" {} a", flipped + 1))));
  }
}

TEST(Closing, TakesMinusZeroAsZero) {
  Triangles solid = cube_between(0, 4);
  solid[0][0][0] = -0.0;
  EXPECT_EQ(surface_of(solid).checksum(), surface_of(cube_between(0, 4)).checksum());
}

TEST(Closing, WeldsWhatRoundingHasParted) {
  const Triangles sphere = icosphere(2);
  const ClosedSurface exact = surface_of(sphere);
  const ClosedSurface welded = surface_of(shaken(sphere, 5e-7));
  for (const Vector3& point : half_lattice(-2, 2)) {
    const Vector3 line{point[0] / 4, point[1] / 4, 0};
    ASSERT_THAT(positions_along(welded, 2, line),
                testing::Pointwise(testing::DoubleNear(1e-5), positions_along(exact, 2, line)));
  }
  EXPECT_THAT(stl_refusal(text_stl(shaken(sphere, 1e-4))), HasSubstr("not closed"));
}

TEST(Closing, DoesNotWeldAHoleInADistantBody) {
  Triangles open = subdivided(cube_between(1e7, 1e7 + 4), 2);
  open.pop_back();
  EXPECT_THAT(stl_refusal(text_stl(open)), HasSubstr("3 open edges"));
}

TEST(Closing, KeepsATinyGapInAClosedSurface) {
  const ClosedSurface pair = surface_of(cube_between(0, 1) + cuboid({1 + 1e-9, 0, 0}, {2, 1, 1}));
  EXPECT_EQ(positions_along(pair, 0, {0, 0.5, 0.5}), Positions({0, 1, 1 + 1e-9, 2}));
}

TEST(Closing, DegenerateTrianglesAreHarmless) {
  const Triangles degenerate{{Vector3{0, 0, 0}, Vector3{0, 0, 0}, Vector3{4, 4, 4}},
                             {Vector3{50, 1, 1}, Vector3{50, 1, 1}, Vector3{50, 1, 1}},
                             {Vector3{0, 0, 0}, Vector3{1, 0, 0}, Vector3{4, 0, 0}},
                             {Vector3{5, 5, 5}, Vector3{6, 6, 6}, Vector3{8, 8, 8}}};
  EXPECT_TRUE(is_solid_where(degenerate + cube_between(0, 4), in_cube_of_four));
  const ClosedSurface surface = surface_of(degenerate + cube_between(0, 4));
  EXPECT_EQ(surface.extent().upper, Vector3({4, 4, 4}));
  EXPECT_EQ(surface.triangles(), 16);
}

TEST(Closing, SealsEdgesThatRunAlongShorterOnes) {
  Triangles solid;
  int count = 0;
  for (const shapes::Corners& corners : cube_between(0, 4))
    solid = solid + subdivided({corners}, count++ % 4);
  EXPECT_TRUE(is_solid_where(solid, in_cube_of_four));
  EXPECT_EQ(stl_refusal(binary_stl(mapped(solid, tilted))), "(accepted)");
}

}  // namespace
}  // namespace halocline::test
