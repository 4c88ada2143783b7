#include <gtest/gtest.h>

#include <map>
#include <random>

#include "core/halo_layout.hpp"
#include "core/tiling.hpp"

namespace halocline::test {
namespace {

/// Whether the pieces cover each cell of `whole` once, and nothing else.
bool partitions(const std::vector<Box>& pieces, const Box& whole) {
  std::map<Index3, int> cover;
  for (const Box& piece : pieces) {
    for (const Box& cell : cut_into_tiles(piece, {1, 1, 1})) ++cover[cell.lower];
  }
  const std::vector<Box> cells = cut_into_tiles(whole, {1, 1, 1});
  return std::ssize(cover) == whole.volume() &&
         std::ranges::all_of(cells, [&](const Box& cell) { return cover[cell.lower] == 1; });
}

TEST(Box, WrapsIndicesFromEitherSide) {
  EXPECT_EQ(wrap(-1, 5), 4);
  EXPECT_EQ(wrap(-10, 5), 0);
  EXPECT_EQ(wrap(17, 5), 2);
}

TEST(Box, ARimAndItsInteriorMakeTheWhole) {
  const Box whole{{-2, 3, 0}, {9, 12, 4}};
  for (const Index3& margin : {Index3{2, 3, 1}, Index3{0, 1, 0}, Index3{0, 0, 0}, Index3{6, 1, 0}}) {
    std::vector<Box> pieces = subtract(whole, whole.shrunk(margin));
    pieces.push_back(whole.shrunk(margin));
    EXPECT_TRUE(partitions(pieces, whole));
  }
}

TEST(Box, SlabsCoverItAndKeepToTheirLimit) {
  const Box whole{{5, -1, 0}, {18, 6, 3}};
  for (const Index limit : {1, 5, 13, 30, 91, 200, 1000}) {
    const std::vector<Box> slabs = cut_into_slabs(whole, limit);
    EXPECT_TRUE(partitions(slabs, whole));
    for (const Box& slab : slabs) EXPECT_LE(slab.volume(), std::min(limit, slabs.front().volume()));
  }
}

TEST(Decomposition, BlocksCoverTheGridAndDifferByOneCellAtMost) {
  std::mt19937 generator(1);
  const auto up_to = [&](Index most) { return 1 + static_cast<Index>(generator() % most); };
  for (int trial = 0; trial < 50; ++trial) {
    const Index3 cells{up_to(20), up_to(20), 1};
    const Decomposition decomposition(cells, {up_to(cells[0]), up_to(cells[1]), 1});
    std::vector<Box> blocks(decomposition.ranks());
    for (int rank = 0; rank < decomposition.ranks(); ++rank) blocks[rank] = decomposition.owned(rank);
    EXPECT_TRUE(partitions(blocks, {{}, cells}));
    for (const int axis : {0, 1}) EXPECT_LE(blocks.front().extent(axis) - blocks.back().extent(axis), 1);
  }
}

TEST(Decomposition, TheBestHasTheFewestHaloCells) {
  EXPECT_EQ(Decomposition::best({1024, 1024, 1}, 16).value().blocks(), (Index3{4, 4, 1}));
  EXPECT_EQ(Decomposition::best({1024, 1024, 1}, 2).value().blocks(), (Index3{1, 2, 1}));
  EXPECT_EQ(Decomposition::best({4096, 64, 1}, 6).value().blocks(), (Index3{6, 1, 1}));
  EXPECT_EQ(Decomposition::best({3, 2, 1}, 6).value().blocks(), (Index3{3, 2, 1}));
  EXPECT_FALSE(Decomposition::best({3, 2, 1}, 5));
}

TEST(HaloLayout, DepthShrinksToTheNarrowestBlockOnAxesThatHaveAHalo) {
  const Decomposition strips({3, 23, 1}, {1, 4, 1});
  EXPECT_EQ(HaloLayout(strips, false).fitting_depth(16), 5);
  EXPECT_EQ(HaloLayout(strips, true).fitting_depth(16), 3);
  EXPECT_EQ(HaloLayout(strips, false).links(0, 5).size(), 2);
  EXPECT_EQ(HaloLayout(strips, true).links(0, 3).size(), 8);
}

}  // namespace
}  // namespace halocline::test
