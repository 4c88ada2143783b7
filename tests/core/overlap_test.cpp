#include "core/overlap.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "core/grid.hpp"

namespace halocline {
namespace {

using CellCounts = std::map<Index3, int>;

void count_cells(CellCounts& counts, const Box& box) {
  box.for_each_cell([&](const Index3& cell) { ++counts[cell]; });
}

bool all_counted(const CellCounts& counts, const Box& box) {
  bool found = true;
  box.for_each_cell([&](const Index3& cell) { found = found && counts.contains(cell); });
  return found;
}

/// Plays a round cell by cell: nothing may be read before it has arrived, or sent before it is computed.
void expect_sound(const Overlap& overlap, const HaloLayout& layout, int rank, int depth) {
  const Box owned = layout.owned(rank);
  CellCounts readable;
  CellCounts computed;
  std::set<int> received;
  std::set<int> sent;
  count_cells(readable, owned);
  Box with_ghosts = owned;
  for (const HaloLink& link : layout.links(rank, depth)) {
    for (int axis = 0; axis < axis_count; ++axis) {
      with_ghosts.lower[axis] = std::min(with_ghosts.lower[axis], link.receive.lower[axis]);
      with_ghosts.upper[axis] = std::max(with_ghosts.upper[axis], link.receive.upper[axis]);
    }
  }
  for (const Phase& phase : overlap.phases) {
    for (const int part : phase.receives) {
      EXPECT_TRUE(received.insert(part).second);
      for (const HaloLink& link : overlap.parts.at(part)) count_cells(readable, link.receive);
    }
    for (const Box& region : phase.regions) {
      EXPECT_TRUE(all_counted(readable, region.grown({depth, depth, depth}).intersection(with_ghosts)));
      count_cells(computed, region);
    }
    if (!phase.sends) continue;
    EXPECT_TRUE(received.contains(*phase.sends));
    EXPECT_TRUE(sent.insert(*phase.sends).second);
    for (const HaloLink& link : overlap.parts.at(*phase.sends)) EXPECT_TRUE(all_counted(computed, link.send));
  }
  CellCounts once_each;
  count_cells(once_each, owned);
  EXPECT_EQ(computed, once_each);
  once_each.clear();
  count_cells(once_each, with_ghosts);
  EXPECT_EQ(readable, once_each);
  EXPECT_EQ(sent.size(), overlap.parts.size());
}

TEST(Overlap, ReadsOnlyWhatHasArrivedAndSendsOnlyWhatIsComputed) {
  std::mt19937 random(7);
  const auto from = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  for (int trial = 0; trial < 60; ++trial) {
    const int depth = from(1, 3);
    const int phases = from(Overlap::least_slab_phases, 6);
    const int axis = from(1, 2);
    const Index3 blocks{from(1, 2), from(1, 3), from(1, 3)};
    Index3 cells{};
    for (int each = 0; each < axis_count; ++each) {
      Index extent = from(depth + 1, 5);
      while (each == axis && Overlap::thinnest_slab(extent, phases) < depth) ++extent;
      cells[each] = extent * blocks[each] + from(0, 7);
    }
    const HaloLayout layout({cells, blocks}, true, {from(0, 1) == 0, from(0, 1) == 0, from(0, 1) == 0});
    const int rank = from(0, layout.decomposition().ranks() - 1);
    const Box owned = layout.owned(rank);
    const std::vector<HaloLink> links = layout.links(rank, depth);
    expect_sound(Overlap::of_slabs(owned, links, axis, phases), layout, rank, depth);
    expect_sound(Overlap::of_interior(owned, links, owned.shrunk(layout.margin(depth))), layout, rank, depth);
  }
}

}  // namespace
}  // namespace halocline
