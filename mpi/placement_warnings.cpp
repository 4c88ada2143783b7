#include "mpi/placement_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace halocline {
namespace {

constexpr std::string_view remedy_for_hidden_cards =
    "ask Slurm for GPUs by node and not by task, or give srun --gpu-bind=none";

struct NodeCards {
  std::set<std::string> visible;  ///< To any of the node's ranks.
  std::set<std::string> used;
  int allotted = 0;
};

std::map<int, NodeCards> cards_by_node(const Placement& placement) {
  std::map<int, NodeCards> nodes;
  for (const RankPlace& place : placement.ranks) {
    NodeCards& node = nodes[place.node];
    node.visible.insert(place.visible_gpus.begin(), place.visible_gpus.end());
    node.used.insert(place.gpu.uuid);
    node.allotted = std::max(node.allotted, place.allotted_gpus);
  }
  return nodes;
}

std::ptrdiff_t count_idle_cards(const std::map<int, NodeCards>& nodes) {
  std::ptrdiff_t idle = 0;
  for (const auto& [number, node] : nodes)
    idle += std::max<std::ptrdiff_t>(std::ssize(node.visible), node.allotted) - std::ssize(node.used);
  return idle;
}

bool hides_a_neighbours_card(const Placement& placement, const std::map<int, NodeCards>& nodes) {
  return std::ranges::any_of(placement.ranks, [&](const RankPlace& place) {
    return std::ranges::any_of(nodes.at(place.node).used, [&](const std::string& uuid) {
      return std::ranges::count(place.visible_gpus, uuid) == 0;
    });
  });
}

}  // namespace

std::vector<std::string> gpu_warnings(const Placement& placement) {
  if (!placement.on_gpu()) return {};
  std::vector<std::string> warnings;
  const std::map<int, NodeCards> nodes = cards_by_node(placement);
  const std::ptrdiff_t idle = count_idle_cards(nodes);
  if (placement.shares_cards() && idle > 0) {
    warnings.push_back(fmt::format(
        "{} ranks share {} and leave {} idle; start as many ranks on each node as it has GPUs, let each rank "
        "see all of them, and leave compute.gpus_per_node at auto",
        placement.ranks.size(), count_of(placement.distinct_gpus(), "GPU"), count_of(idle, "GPU")));
  }
  // The peer route finds out for itself whether it works, and reports a fallback if not.
  const bool may_suffer_unnoticed =
      placement.halo_route == HaloRoute::device || placement.halo_route == HaloRoute::automatic;
  if (may_suffer_unnoticed && hides_a_neighbours_card(placement, nodes)) {
    warnings.push_back(fmt::format(
        "ranks of one node cannot see each other's GPUs, so halos from card to card may fail or be slow; {}",
        remedy_for_hidden_cards));
  }
  return warnings;
}

std::vector<std::string> fallback_warnings(const Placement& placement, const HaloReport& report) {
  std::vector<std::string> warnings = report.fallbacks;
  if (!warnings.empty() && placement.on_gpu() && placement.halo_route == HaloRoute::peer &&
      hides_a_neighbours_card(placement, cards_by_node(placement))) {
    warnings.front() +=
        fmt::format(". Ranks of one node cannot see each other's GPUs; {}", remedy_for_hidden_cards);
  }
  return warnings;
}

}  // namespace halocline
