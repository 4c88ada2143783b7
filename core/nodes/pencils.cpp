#include "core/nodes/pencils.hpp"

#include <algorithm>
#include <utility>

namespace halocline {
namespace {

/// The cells on the faces that divide the whole grid into `pieces` along an axis.
double cells_on_cuts(const BlockGraph& graph, int axis, double pieces) {
  if (pieces <= 1) return 0;
  const Index3& cells = graph.decomposition().cells();
  const Index plane = product(cells) / cells[axis];
  return (graph.walled()[axis] ? pieces - 1 : pieces) * static_cast<double>(plane);
}

/// Estimates the cells on the faces between groups, in a time that does not grow with the number of blocks.
double estimate_cut(const BlockGraph& graph, const PencilWalk& walk, int group_size) {
  const Index3& counts = graph.decomposition().blocks();
  const auto [first, second, along] = walk.axes;
  const Index first_pencils = divide_up(counts[first], walk.widths[0]);
  const Index second_pencils = divide_up(counts[second], walk.widths[1]);
  const double groups = static_cast<double>(graph.size()) / group_size;
  double cut = cells_on_cuts(graph, first, static_cast<double>(first_pencils)) +
               cells_on_cuts(graph, second, static_cast<double>(second_pencils)) +
               cells_on_cuts(graph, along, groups / static_cast<double>(first_pencils * second_pencils));
  const Index layer = walk.widths[0] * walk.widths[1];
  const bool makes_boxes = counts[first] % walk.widths[0] == 0 && counts[second] % walk.widths[1] == 0 &&
                           group_size % layer == 0 && counts[along] * layer % group_size == 0;
  if (!makes_boxes) {
    // A group that ends within a layer has a step in its face, one row of blocks long.
    const Box block = graph.decomposition().largest();
    const Index step = walk.widths[0] * block.extent(first) * block.extent(along);
    cut += groups * static_cast<double>(step);
  }
  return cut;
}

/// Calls `visit` with the numbers from 0 to `count` - 1, rising if `turn` is even and otherwise falling.
template <class Visit>
void to_and_fro(Index count, Index turn, const Visit& visit) {
  for (Index number = 0; number < count; ++number) visit(turn % 2 == 0 ? number : count - 1 - number);
}

std::vector<int> blocks_in_order(const Decomposition& decomposition, const PencilWalk& walk) {
  const Index3& counts = decomposition.blocks();
  const int first = walk.axes[0];
  const int second = walk.axes[1];
  const int along = walk.axes[2];
  std::vector<int> order;
  Index pencils_walked = 0;
  const auto walk_pencil = [&](Index column, Index row) {
    to_and_fro(counts[along], pencils_walked++, [&](Index layer) {
      Index3 position{};
      position[along] = layer;
      const Index row_end = std::min((row + 1) * walk.widths[1], counts[second]);
      const Index column_end = std::min((column + 1) * walk.widths[0], counts[first]);
      for (position[second] = row * walk.widths[1]; position[second] < row_end; ++position[second]) {
        for (position[first] = column * walk.widths[0]; position[first] < column_end; ++position[first])
          order.push_back(decomposition.owner(position));
      }
    });
  };
  for (Index row = 0; row < divide_up(counts[second], walk.widths[1]); ++row)
    to_and_fro(divide_up(counts[first], walk.widths[0]), row,
               [&](Index column) { walk_pencil(column, row); });
  return order;
}

}  // namespace

std::vector<PencilWalk> promising_walks(const BlockGraph& graph, int group_size) {
  const Index3& counts = graph.decomposition().blocks();
  std::vector<std::pair<double, PencilWalk>> estimated;
  std::array axes{0, 1, 2};
  do {
    for (Index width = 1; width <= std::min<Index>(counts[axes[0]], group_size); ++width) {
      for (Index height = 1; height <= std::min(counts[axes[1]], group_size / width); ++height) {
        const PencilWalk walk{axes, {width, height}};
        estimated.emplace_back(estimate_cut(graph, walk, group_size), walk);
      }
    }
  } while (std::ranges::next_permutation(axes).found);
  std::ranges::stable_sort(estimated, {}, [](const auto& entry) { return entry.first; });
  std::vector<PencilWalk> walks(estimated.size());
  std::ranges::transform(estimated, walks.begin(), [](const auto& entry) { return entry.second; });
  return walks;
}

Grouping group_along(const BlockGraph& graph, const PencilWalk& walk, const std::vector<int>& sizes) {
  const std::vector<int> order = blocks_in_order(graph.decomposition(), walk);
  Grouping groups(order.size());
  auto next = order.begin();
  for (int group = 0; group < std::ssize(sizes); ++group) {
    for (int member = 0; member < sizes[group]; ++member) groups[*next++] = group;
  }
  return groups;
}

}  // namespace halocline
