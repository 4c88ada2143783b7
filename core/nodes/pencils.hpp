// Compact groups of blocks, made without a search.
#pragma once

#include <vector>

#include "core/nodes/block_graph.hpp"

namespace halocline {

/// A walk through all blocks. It cuts the grid of blocks into pencils, goes up the first a layer at a time,
/// down the next, and so on. Each stretch of the walk is thus compact, and a box if the numbers divide.
struct PencilWalk {
  std::array<int, axis_count> axes{};  ///< The two axes across a pencil, and the one along it.
  std::array<Index, 2> widths{};       ///< In blocks, along the first two of those axes.
};

/// The walks that suit groups of `group_size` blocks, the most promising first.
std::vector<PencilWalk> promising_walks(const BlockGraph& graph, int group_size);

/// Gives group n the next `sizes[n]` blocks of the walk.
Grouping group_along(const BlockGraph& graph, const PencilWalk& walk, const std::vector<int>& sizes);

}  // namespace halocline
