#include "kernels/transport/wall_closure.hpp"

#include <gtest/gtest.h>

#include "physics/walls/wall_face.hpp"

namespace halocline::test {
namespace {

WallFace face_with(double conductance, double inflow) {
  return {.conductance = conductance, .inflow = inflow};
}

TEST(WallClosure, PutsAValueMidwayBetweenTheCellAndItsGhost) {
  const WallClosure<double> inlet = face_with(10, 2).closure(WallKind::value, {.datum = 5, .slope = 4});
  EXPECT_EQ(inlet.ghosts(3).ghost, 7);
  EXPECT_EQ(inlet.after(0.25).ghosts(3).carried, 6);
  EXPECT_EQ(inlet.inward_flux(3, 10, 2), 10 * 4 + 2 * 5);
  EXPECT_EQ(face_with(10, -2).closure(WallKind::value, {.datum = 5}).inward_flux(3, 10, -2), 10 * 4 - 2 * 3);
}

TEST(WallClosure, ATransferWhoseWeightRoundsToZeroInsulates) {
  const auto wall =
      face_with(1, 0).closure(WallKind::transfer, {.datum = 300, .transfer = 1e-60}).in<float>();
  ASSERT_EQ(wall.weight, 0);
  EXPECT_EQ(wall.ghosts(400).ghost, 400);
}

TEST(WallClosure, ATransferWhoseWeightRoundsToTwoStillLetsTheCellsOwnValueFlowIn) {
  const auto wall = face_with(1, 1).closure(WallKind::transfer, {.datum = 300, .transfer = 1e12}).in<float>();
  ASSERT_EQ(wall.weight, 2);
  EXPECT_EQ(wall.ghosts(400).carried, 400);
}

TEST(WallClosure, ATotalFluxPassesWhateverTheFlowAndTheCellAre) {
  for (const double inflow : {-4.0, -1e-300, 0.0, 1e-9, 4.0}) {
    const WallClosure<double> wall = face_with(10, inflow).closure(WallKind::total_flux, {.datum = 2});
    EXPECT_DOUBLE_EQ(wall.inward_flux(300, 10, inflow), 2) << inflow;
    EXPECT_TRUE(std::isfinite(wall.in<float>().datum)) << inflow;
  }
  EXPECT_EQ(face_with(0, -4).closure(WallKind::total_flux, {}).inward_flux(300, 0, -4), 0);
}

}  // namespace
}  // namespace halocline::test
