#include "physics/materials/inside_cache.hpp"

#include <gtest/gtest.h>

#include "core/grid.hpp"
#include "core/hashing.hpp"

namespace halocline {
namespace {

TEST(InsideCache, GivesAnyBoxAndFindsEachCellOnce) {
  for (const Index3& cells : {Index3{301, 37, 19}, Index3{517, 263, 1}, Index3{1, 3, 50'001}}) {
    const Box grid{{}, cells};
    // Nothing is inside from the ninth plane on, so some tiles are empty.
    const auto flags_of = [&](const Box& box) {
      InsideFlags flags;
      box.for_each_cell([&](const Index3& cell) {
        flags.push_back(cell[2] < 8 && uniform_random(1, global_index(cell, cells)) < 0.4 ? 1 : 0);
      });
      return flags;
    };
    Index found = 0;
    const InsideCache cache(grid, [&](const Box& box) {
      found += box.volume();
      return flags_of(box);
    });
    const Box inner{{cells[0] / 3, cells[1] / 3, cells[2] / 3}, cells};
    for (const Box& box : {inner, grid, Box::of_cell({}), inner})
      EXPECT_EQ(cache.contains(box), flags_of(box));
    EXPECT_EQ(found, grid.volume());
  }
}

}  // namespace
}  // namespace halocline
