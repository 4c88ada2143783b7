#include "kernels/transport/wall_closure.hpp"

#include <gtest/gtest.h>

namespace halocline::test {
namespace {

TEST(WallClosure, PutsAValueMidwayBetweenTheCellAndItsGhost) {
  const WallClosure<double> wall{WallKind::value, WallClosure<double>::value_weight, 5, 4};
  EXPECT_EQ(wall.ghosts(3).ghost, 7);
  EXPECT_EQ(wall.after(0.25).ghosts(3).inflow, 6);
  EXPECT_EQ(wall.inward_flux(3, 10, 2), 10 * 4 + 2 * 5);
  EXPECT_EQ(wall.inward_flux(3, 10, -2), 10 * 4 - 2 * 3);
}

TEST(WallClosure, ATransferWhoseWeightRoundsToZeroInsulates) {
  const WallClosure<float> wall = WallClosure<double>{WallKind::transfer, 1e-60, 300}.in<float>();
  ASSERT_EQ(wall.weight, 0);
  EXPECT_EQ(wall.ghosts(400).ghost, 400);
}

TEST(WallClosure, ATransferWhoseWeightRoundsToTwoStillLetsTheCellsOwnValueFlowIn) {
  const WallClosure<float> wall = WallClosure<double>{WallKind::transfer, 2 - 1e-12, 300}.in<float>();
  ASSERT_EQ(wall.weight, 2);
  EXPECT_EQ(wall.ghosts(400).inflow, 400);
}

}  // namespace
}  // namespace halocline::test
