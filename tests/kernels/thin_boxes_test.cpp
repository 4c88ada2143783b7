// Tests the kernels for thin boxes against a plain loop over the cells, for every formula, bit for bit.
#include <gmock/gmock.h>

#include "core/tiling.hpp"
#include "tests/kernels/random_pass.hpp"
#include "tests/support/backend_test.hpp"

namespace halocline::test {
namespace {

std::vector<UpdateKind> every_kind(int dimensions) {
  return {{dimensions, false, false, false}, {dimensions, false, false, true},
          {dimensions, true, false, false},  {dimensions, true, false, true},
          {dimensions, false, true, true},   {dimensions, true, true, true}};
}

class ThinBoxes : public BackendTest {
 protected:
  /// Each formula takes its deepest pass over the whole box, and a shallower one over a part that is as thin.
  void check(int dimensions, const Index3& cells, TransportKernel on_cpu = TransportKernel::turned_sweeps) {
    const Box whole{{}, cells};
    const Box part{{cells[0] / 3, cells[1] / 5, cells[2] / 7}, cells};
    const std::set expected{on_gpu() ? TransportKernel::bricks : on_cpu};
    const bool solid = dimensions == 3;
    for (const UpdateKind& kind : every_kind(dimensions)) {
      for (const Axes& walled :
           {Axes{}, Axes{true, false, solid}, Axes{false, true, false}, Axes{true, true, solid}}) {
        SCOPED_TRACE(
            testing::PrintToString(std::tuple(cells, walled, kind.varying, kind.flows, kind.multistage)));
        const int depth = kind.deepest_pass();
        EXPECT_EQ(RandomPass<double>(backend(), kind, whole, walled).check(whole, depth), expected);
        EXPECT_EQ(RandomPass<float>(backend(), kind, whole, walled).check(part, (depth + 1) / 2), expected);
      }
    }
  }
};

TEST_P(ThinBoxes, MatchAPlainLoopInTwoDimensions) {
  for (const Index3& cells : {Index3{1, 3301, 1}, Index3{2, 601, 1}, Index3{5, 1303, 1}}) check(2, cells);
  check(2, {1303, 1, 1}, TransportKernel::sweeps);
}

TEST_P(ThinBoxes, MatchAPlainLoopInThreeDimensions) {
  for (const Index3& cells :
       {Index3{1, 1, 3301}, Index3{1, 601, 1}, Index3{2, 3, 601}, Index3{1, 101, 37}, Index3{5, 19, 271}})
    check(3, cells);
}

HALOCLINE_ON_BOTH_BACKENDS(ThinBoxes);

TEST(ThinFields, TakeNoMoreMemoryThanTheirValues) {
  EXPECT_EQ(Field::bytes({{}, {1, 1, 1000}}, Precision::float32), 4000);
  EXPECT_EQ(Field::bytes({{}, {3, 1000, 1}}, Precision::float64), 24000);
}

TEST(ThinTiles, HoldAsManyCellsAsUsualOnes) {
  constexpr Index3 usual{64, 16, 8};
  EXPECT_EQ(stretched_tile({{}, {500, 500, 500}}, usual), usual);
  EXPECT_EQ(stretched_tile({{}, {1, 1, 100'000}}, usual), (Index3{1, 1, 8192}));
  EXPECT_EQ(stretched_tile({{}, {2, 1000, 1000}}, usual), (Index3{2, 64, 64}));
  EXPECT_EQ(stretched_tile({{}, {3, 5, 7}}, usual), (Index3{3, 5, 7}));
}

}  // namespace
}  // namespace halocline::test
