#pragma once

#include <gtest/gtest.h>

#include "core/decomposition.hpp"

namespace halocline::test {

/// Every way to cut a grid into `ranks` blocks that are at least `least` cells wide along each axis that is
/// cut. If there is none the test fails, since a loop over them would check nothing.
inline std::vector<Index3> all_arrangements(const Index3& cells, Index ranks, Index least = 1) {
  std::vector<Index3> all;
  Box{{1, 1, 1}, {ranks + 1, ranks + 1, ranks + 1}}.for_each_cell([&](const Index3& blocks) {
    const auto fits = [&](int axis) { return blocks[axis] == 1 || blocks[axis] * least <= cells[axis]; };
    if (product(blocks) == ranks && fits(0) && fits(1) && fits(2)) all.push_back(blocks);
  });
  EXPECT_FALSE(all.empty()) << ranks << " ranks do not fit on " << testing::PrintToString(cells) << " cells";
  return all;
}

/// The blocks along x and y of the most nearly square arrangement.
inline Index3 squarest_blocks(int ranks) { return Decomposition::squarest({ranks, ranks, 1}, ranks); }

}  // namespace halocline::test
