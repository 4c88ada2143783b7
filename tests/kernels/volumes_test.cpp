// Tests the fused 3D kernels against a plain loop over the cells, bit for bit.
#include <gmock/gmock.h>

#include "core/tiling.hpp"
#include "tests/kernels/random_pass.hpp"
#include "tests/support/backend_test.hpp"

namespace halocline::test {
namespace {

constexpr UpdateKind plain_in_3d{.dimensions = 3};
constexpr std::array paired_kinds{
    UpdateKind{.dimensions = 3, .varying = true}, UpdateKind{.dimensions = 3, .multistage = true},
    UpdateKind{.dimensions = 3, .varying = true, .multistage = true},
    UpdateKind{.dimensions = 3, .varying = true, .has_height_factors = true},
    UpdateKind{.dimensions = 3, .varying = true, .multistage = true, .has_height_factors = true}};

MediumPattern all_varying_along(const VaryingAxes& axes) {
  MediumPattern pattern{};
  pattern.fill(axes);
  return pattern;
}

/// One that stays in the pair kernel's registers, and one that streams through its shared memory.
const std::array held_and_streamed{all_varying_along({true, true, false}), mixed_pattern()};

class Volumes : public BackendTest {
 protected:
  using enum TransportKernel;
  using KernelSet = std::set<TransportKernel>;

  /// On a GPU the box spans several tiles along x and y, in both precisions.
  static Box box_of_width(Index extra_width) {
    return {{}, {(on_gpu() ? 132 : 40) + extra_width, on_gpu() ? 45 : 19, 9}};
  }

  void check(const UpdateKind& kind, const Box& box, const Axes& walled, const MediumPattern& pattern,
             const std::vector<Box>& regions, const KernelSet& on_card, int depth = 2,
             Layering layering = Layering::none) {
    SCOPED_TRACE(testing::PrintToString(std::tuple(box.upper, walled, pattern, kind.varying, kind.multistage,
                                                   kind.has_height_factors, regions[0].lower)));
    for (const KernelSet& used :
         {RandomPass<double>(backend(), kind, box, walled, pattern, layering).check(regions, depth),
          RandomPass<float>(backend(), kind, box, walled, pattern, layering).check(regions, depth)}) {
      EXPECT_TRUE(on_gpu() ? used == on_card : used.contains(sweeps)) << testing::PrintToString(used);
    }
  }
};

TEST_P(Volumes, TakeAMediumThatVariesAlongAnyAxes) {
  const Box box = box_of_width(0);
  for (int set = 0; set < 8; ++set) {
    const VaryingAxes axes{set % 2 == 1, set / 2 % 2 == 1, set / 4 == 1};
    check(paired_kinds[0], box, {}, all_varying_along(axes), {box}, {pairs});
    check(paired_kinds[2], box, {}, mixed_pattern(set), {box}, {pairs});
    check(paired_kinds[set % 5], box, {true, false, true}, mixed_pattern(set), {box}, {cells}, 1);
  }
}

TEST_P(Volumes, LeaveTheCellsNearWallsToBricks) {
  for (const UpdateKind& kind : paired_kinds) {
    for (const MediumPattern& pattern : held_and_streamed) {
      Index extra_width = 0;
      for (const Axes& walled : {Axes{true, true, true}, Axes{true, false, false}, Axes{false, true, false},
                                 Axes{false, false, true}}) {
        const Box box = box_of_width(extra_width++);
        check(kind, box, walled, pattern, {box}, {pairs, bricks});
      }
    }
  }
}

/// On a GPU, the planes fill more than two words of LayerStarts.
TEST_P(Volumes, HoldAMediumBetweenTheStartsOfItsLayers) {
  const Box box{{}, {on_gpu() ? 132 : 20, on_gpu() ? 23 : 5, 70}};
  const Box odd = box.with_range(0, 0, box.upper[0] + 1);
  for (int set = 0; const UpdateKind& kind : paired_kinds) {
    if (!kind.varying) continue;
    check(kind, box, {}, all_varying_along(all_axes), {box}, {layered_pairs}, 2, Layering::sparse);
    check(kind, odd, {true, true, true}, mixed_pattern(set++), {odd}, {layered_pairs, bricks}, 2,
          Layering::sparse);
    check(kind, box, {}, all_varying_along(all_axes), {box.with_range(2, 33, 66)}, {layered_pairs}, 2,
          Layering::sparse);
  }
}

TEST_P(Volumes, LeaveTheEndsOfOddPeriodicRowsToBricks) {
  const Box box = box_of_width(1);
  for (const MediumPattern& pattern : held_and_streamed)
    check(paired_kinds[2], box, {}, pattern, {box}, {pairs, bricks});
}

TEST_P(Volumes, TakeRegionsAmongGhostCells) {
  for (const UpdateKind& kind : paired_kinds) {
    for (const Index ghosts : {2, 3}) {
      const Box box = box_of_width(ghosts);
      const Box owned = box.shrunk({ghosts, ghosts, ghosts});
      const MediumPattern& pattern = held_and_streamed.at(ghosts % 2);
      check(kind, box, {}, pattern, {owned}, {pairs});
      check(kind, box, {}, pattern, {owned.with_range(2, 3, 6)}, {pairs});
      check(kind, box, {}, pattern, subtract(owned, owned.shrunk({5, 2, 0})), {pairs, bricks});
    }
  }
}

TEST_P(Volumes, TakeBoxesWithFewerCellsThanATile) {
  for (const Index3& extents : {Index3{36, 1, 7}, Index3{36, 7, 1}, Index3{36, 2, 2}}) {
    const Box box{{}, extents};
    for (const MediumPattern& pattern : held_and_streamed) {
      check(paired_kinds[2], box, {}, pattern, {box}, {pairs});
      check(paired_kinds[2], box, {true, true, true}, pattern, {box}, {bricks});
    }
  }
}

/// On a GPU, some thread blocks then take a whole column, and others a band. The CPU takes several tiles.
TEST_P(Volumes, TakeMoreColumnsThanAWaveHolds) {
  const Box box{{}, {728, on_gpu() ? 470 : 19, 6}};
  check(paired_kinds[0], box, {}, mixed_pattern(), {box}, {pairs});
  check(plain_in_3d, box, {}, {}, {box}, {columns}, 3);
}

TEST_P(Volumes, ChooseTheKernelsForPlainDiffusionByTheShareOfWalls) {
  const Box box = box_of_width(1);
  check(plain_in_3d, box, {true, false, false}, {}, {box}, {columns, bricks}, 3);
  check(plain_in_3d, box, {false, true, false}, {}, {box}, {columns, bricks}, 2);
  check(plain_in_3d, box, {true, true, true}, {}, {box}, {wall_columns}, 3);
}

TEST_P(Volumes, TakeAFlowInAnyMediumAndBetweenAnyWalls) {
  constexpr UpdateKind uniform{.dimensions = 3, .flows = true, .multistage = true};
  constexpr UpdateKind varying{.dimensions = 3, .varying = true, .flows = true, .multistage = true};
  MediumPattern only_flow_along_z = all_varying_along({true, true, false});
  for (int axis = 0; axis < axis_count; ++axis) only_flow_along_z[coefficient::flow(axis)] = all_axes;
  for (int set = 0; set < 8; ++set) {
    const Axes walled{set % 2 == 1, set / 2 % 2 == 1, set / 4 == 1};
    const Box box = box_of_width(set);
    check(uniform, box, walled, mixed_pattern(set), {box}, {stacks}, 1);
    check(varying, box, walled, mixed_pattern(set), {box}, {stacks}, 1);
    check(varying, box, walled, only_flow_along_z, {box.with_range(2, 1, 8)}, {stacks}, 1);
  }
  for (const Index3& extents : {Index3{36, 1, 7}, Index3{36, 7, 1}, Index3{36, 2, 2}}) {
    for (const Axes& walled : {Axes{}, all_axes})
      check(varying, {{}, extents}, walled, mixed_pattern(), {{{}, extents}}, {stacks}, 1);
  }
}

/// On a GPU it has more thread blocks along z than one launch may have.
TEST_P(Volumes, TakeOneStageOfAVeryLongBox) {
  const Box box{{}, {12, 4, on_gpu() ? 131'075 : 9}};
  EXPECT_THAT(RandomPass<float>(backend(), paired_kinds[1], box, {}).check(box, 1),
              testing::Contains(on_gpu() ? cells : sweeps));
}

HALOCLINE_ON_BOTH_BACKENDS(Volumes);

}  // namespace
}  // namespace halocline::test
