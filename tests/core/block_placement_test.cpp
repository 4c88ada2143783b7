#include "core/nodes/block_placement.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

#include "core/halo_layout.hpp"

namespace halocline::test {
namespace {

using Walled = std::array<bool, axis_count>;

/// A message across a face, in a halo one cell deep.
struct FaceMessage {
  int from;
  int to;
  Index cells;
};

/// From the links that the exchange uses, which share no code with the search.
std::vector<FaceMessage> face_messages(const Decomposition& decomposition, const Walled& walled) {
  const HaloLayout layout(decomposition, false, walled);
  std::vector<FaceMessage> messages;
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    for (const HaloLink& link : layout.links(rank, 1)) {
      int axes_crossed = 0;
      for (int axis = 0; axis < axis_count; ++axis)
        axes_crossed += link.send.lower[axis] == link.receive.lower[axis] ? 0 : 1;
      if (axes_crossed == 1) messages.push_back({rank, link.peer, link.send.volume()});
    }
  }
  return messages;
}

Index between_nodes(const std::vector<FaceMessage>& messages, const NodeOfRank& nodes) {
  Index cells = 0;
  for (const FaceMessage& message : messages)
    cells += nodes[message.from] == nodes[message.to] ? 0 : message.cells;
  return cells;
}

Index between_nodes(const Decomposition& decomposition, const Walled& walled, const NodeOfRank& nodes) {
  return between_nodes(face_messages(decomposition, walled), nodes);
}

Index fewest_by_brute_force(const Decomposition& decomposition, const Walled& walled, NodeOfRank nodes) {
  const std::vector<FaceMessage> messages = face_messages(decomposition, walled);
  Index fewest = std::numeric_limits<Index>::max();
  std::ranges::sort(nodes);
  do {
    fewest = std::min(fewest, between_nodes(messages, nodes));
  } while (std::ranges::next_permutation(nodes).found);
  return fewest;
}

struct DrawnCase {
  Index3 cells{};
  Walled walled{};
  NodeOfRank nodes;
};

/// Up to 12 ranks on 2 to 4 nodes: in order, dealt round-robin, or at random and so uneven.
DrawnCase drawn_case(int seed) {
  std::mt19937 generator(seed);
  const auto below = [&](int limit) { return static_cast<int>(generator() % limit); };
  DrawnCase drawn{.cells = {12 + below(40), 12 + below(40), below(2) == 0 ? 1 : 12 + below(40)},
                  .walled = {below(2) == 0, below(2) == 0, below(2) == 0},
                  .nodes = NodeOfRank(3 + below(10))};
  const auto ranks = static_cast<int>(drawn.nodes.size());
  const int node_count = 2 + below(ranks > 9 ? 2 : 3);
  for (int rank = 0; rank < ranks; ++rank)
    drawn.nodes[rank] = std::array{rank * node_count / ranks, rank % node_count, below(node_count)}[seed % 3];
  return drawn;
}

Decomposition placed(const Index3& cells, const Walled& walled, const NodeOfRank& nodes) {
  return place_on_nodes(compact_decompositions(cells, static_cast<int>(nodes.size()), 1), walled, nodes);
}

TEST(BlockPlacement, GivenBlocksSendNoMoreBetweenNodesThanBruteForceFinds) {
  int improved = 0;
  for (int seed = 0; seed < 150; ++seed) {
    const auto [cells, walled, nodes] = drawn_case(seed);
    const std::vector<Decomposition> all = Decomposition::all(cells, static_cast<int>(nodes.size()));
    const Decomposition& given = all[seed % all.size()];
    const Index found = between_nodes(place_on_nodes({given}, walled, nodes), walled, nodes);
    EXPECT_EQ(found, fewest_by_brute_force(given, walled, nodes)) << "seed " << seed;
    improved += found < between_nodes(given, walled, nodes) ? 1 : 0;
  }
  EXPECT_GT(improved, 50);
}

TEST(BlockPlacement, TheArrangementIsTheMostCompactWithinTwoPerCentOfBruteForce) {
  for (int seed = 0; seed < 45; ++seed) {
    const auto [cells, walled, nodes] = drawn_case(seed);
    const auto candidates = compact_decompositions(cells, static_cast<int>(nodes.size()), 1);
    std::vector<Index> fewest;
    fewest.reserve(candidates.size());
    for (const Decomposition& candidate : candidates)
      fewest.push_back(fewest_by_brute_force(candidate, walled, nodes));
    std::size_t expected = 0;
    while (100 * fewest[expected] > 102 * std::ranges::min(fewest)) ++expected;
    const Decomposition found = placed(cells, walled, nodes);
    EXPECT_EQ(found.blocks(), candidates[expected].blocks()) << "seed " << seed;
    EXPECT_EQ(between_nodes(found, walled, nodes), fewest[expected]) << "seed " << seed;
  }
}

TEST(BlockPlacement, OnOneNodeTheBestBlocksKeepRankOrder) {
  const Index3 cells{50, 31, 44};
  const Decomposition found = placed(cells, {true, false, true}, NodeOfRank(12, 7));
  const Decomposition best = Decomposition::best(cells, 12).value();
  for (int rank = 0; rank < 12; ++rank) EXPECT_EQ(found.owned(rank), best.owned(rank));
}

TEST(BlockPlacement, ManyNodesGetCubesHoweverTheRanksAreDealt) {
  // With s nodes along each side of a periodic cube, 3 s planes are sent each way.
  for (const auto& [side, ranks_per_node] : {std::pair{2, 8}, {4, 8}, {3, 4}, {5, 6}, {2, 96}}) {
    const int node_count = side * side * side;
    NodeOfRank nodes = fill_nodes(node_count * ranks_per_node, node_count);
    const auto cells = [&] { return between_nodes(placed({720, 720, 720}, {}, nodes), {}, nodes); };
    EXPECT_LE(cells(), 6 * side * 720 * 720) << node_count << " nodes";
    for (int rank = 0; rank < std::ssize(nodes); ++rank) nodes[rank] = rank % node_count;
    EXPECT_LE(cells(), 6 * side * 720 * 720) << node_count << " nodes, round-robin";
  }
}

TEST(BlockPlacement, BlocksDoNotTurnThinToSaveALittleBetweenNodes) {
  NodeOfRank uneven(120, 0);
  std::fill(uneven.begin() + 63, uneven.end(), 1);
  EXPECT_LE(std::ranges::max(placed({1200, 1200, 1}, {}, uneven).blocks()), 40);
  // 2 x 12 blocks could save a few cells in 30,000, since their heights differ.
  EXPECT_EQ(placed({4096, 4096, 1}, {}, fill_nodes(24, 4)).blocks(), (Index3{4, 6, 1}));
}

TEST(BlockPlacement, NodesAreFilledEvenly) {
  EXPECT_EQ(fill_nodes(6, 2), (NodeOfRank{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(fill_nodes(7, 3), (NodeOfRank{0, 0, 0, 1, 1, 2, 2}));
  EXPECT_EQ(fill_nodes(2, 1), (NodeOfRank{0, 0}));
}

TEST(BlockPlacement, ALayoutDoesNotDependOnWhoOwnsItsBlocks) {
  const Decomposition ordered({23, 17, 9}, {3, 2, 2});
  std::vector<int> owners(12);
  std::iota(owners.rbegin(), owners.rend(), 0);
  std::rotate(owners.begin(), owners.begin() + 1, owners.end());
  const HaloLayout before(ordered, false, {true, false, false});
  const HaloLayout after(ordered.with_owners(owners), false, {true, false, false});
  EXPECT_EQ(after.fitting_depth(16), 4);
  EXPECT_EQ(after.face_cells(), before.face_cells());
  for (int block = 0; block < 12; ++block) {
    EXPECT_EQ(after.stored(owners[block], 2), before.stored(block, 2));
    const std::vector<HaloLink> links = before.links(block, 2);
    for (std::size_t link = 0; link < links.size(); ++link)
      EXPECT_EQ(after.links(owners[block], 2).at(link).peer, owners[links[link].peer]);
  }
}

}  // namespace
}  // namespace halocline::test
