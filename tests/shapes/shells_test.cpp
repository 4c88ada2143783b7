#include <gtest/gtest.h>

#include "tests/shapes/solids.hpp"

namespace halocline::test {
namespace {

/// Checks a solid, and the same one inside out and with its triangles in reverse order.
void expect_solid_either_way(Triangles triangles, const std::function<bool(const Vector3&)>& expected) {
  EXPECT_TRUE(is_solid_where(triangles, expected));
  std::reverse(triangles.begin(), triangles.end());
  EXPECT_TRUE(is_solid_where(inside_out(triangles), expected));
}

TEST(Shells, OverlappingBodiesGiveTheirUnion) {
  expect_solid_either_way(cube_between(0, 4) + cube_between(2, 7),
                          [](const Vector3& p) { return in_cube(p, 0, 4) || in_cube(p, 2, 7); });
  for (const Triangles& within : {cube_between(1, 2), cube_between(0, 2), cube_between(0, 4)})
    expect_solid_either_way(cube_between(0, 4) + within, [](const Vector3& p) { return in_cube(p, 0, 4); });
}

TEST(Shells, ACavityIsAHoleThatMayHoldAnIsland) {
  const Triangles hollow = cube_between(0, 8) + inside_out(cube_between(1, 7));
  const auto in_wall = [](const Vector3& p) { return in_cube(p, 0, 8) && !in_cube(p, 1, 7); };
  expect_solid_either_way(hollow, in_wall);
  expect_solid_either_way(hollow + cube_between(3, 4),
                          [&](const Vector3& p) { return in_wall(p) || in_cube(p, 3, 4); });
  expect_solid_either_way(hollow + cube_between(1, 7), [](const Vector3& p) { return in_cube(p, 0, 8); });
}

TEST(Shells, CavitiesMayOverlapAndTouchTheOutside) {
  expect_solid_either_way(
      cube_between(0, 8) + inside_out(cube_between(0, 4) + cube_between(2, 7)),
      [](const Vector3& p) { return in_cube(p, 0, 8) && !in_cube(p, 0, 4) && !in_cube(p, 2, 7); });
}

TEST(Shells, ABodyMayReachIntoAnothersCavity) {
  expect_solid_either_way(
      cube_between(0, 5) + inside_out(cube_between(1, 4)) + cube_between(3, 9),
      [](const Vector3& p) { return (in_cube(p, 0, 5) && !in_cube(p, 1, 4)) || in_cube(p, 3, 9); });
}

TEST(Shells, BodiesMayShareAVertexAnEdgeOrAFaceAndFaceEitherWay) {
  for (const Vector3& lower : {Vector3{2, 2, 2}, Vector3{2, 2, 0}, Vector3{2, 0, 0}, Vector3{2, 1, 1}}) {
    const Vector3 upper{lower[0] + 2, lower[1] + 2, lower[2] + 2};
    const auto in_either = [&](const Vector3& p) { return in_cube(p, 0, 2) || in_cuboid(p, lower, upper); };
    expect_solid_either_way(cube_between(0, 2) + cuboid(lower, upper), in_either);
    expect_solid_either_way(cube_between(0, 2) + inside_out(cuboid(lower, upper)), in_either);
  }
}

TEST(Shells, ASharedSlantedFaceIsNoCrossing) {
  const ClosedSurface pair =
      surface_of(mapped(cuboid({-1, -9, -9}, {0, 9, 9}) + cuboid({0, -9, -9}, {1, 9, 9}), tilted));
  for (const Vector3& point : half_lattice(-1, 1))
    ASSERT_EQ(positions_along(pair, 0, {0, point[1] / 0.7, point[2] / 0.9}).size(), 2);
}

TEST(Shells, AnInsideOutBodyKeepsItsCavityBesideAnother) {
  expect_solid_either_way(
      cube_between(0, 4) + inside_out(cube_between(5, 8)) + cube_between(6, 7),
      [](const Vector3& p) { return in_cube(p, 0, 4) || (in_cube(p, 5, 8) && !in_cube(p, 6, 7)); });
}

TEST(Shells, ASlightOverlapWithAnInsideOutBodyIsStillSolid) {
  expect_solid_either_way(cube_between(0, 5) + inside_out(cube_between(4.5, 9)),
                          [](const Vector3& p) { return in_cube(p, 0, 5) || in_cube(p, 4.5, 9); });
}

TEST(Shells, RefusesAShellThatIsHalfACavity) {
  EXPECT_THAT(stl_refusal(text_stl(cube_between(0, 8) + inside_out(cuboid({6, 2, 2}, {10, 4, 4})))),
              HasSubstr("the shell with triangle 13 lies partly inside one that faces the other way"));
}

TEST(Shells, RefusesTwoSidedBodiesAndSheets) {
  EXPECT_THAT(stl_refusal(text_stl(cube_between(0, 4) + cube_between(5, 6) + inside_out(cube_between(5, 6)))),
              HasSubstr("the shell with triangle 13 encloses nothing"));
  const Triangles sheet{octahedron(1).front()};
  EXPECT_THAT(stl_refusal(text_stl(sheet + inside_out(sheet))), HasSubstr("encloses no volume"));
}

}  // namespace
}  // namespace halocline::test
