#include "solver/elliptic/graph_level.hpp"

#include <atomic>
#include <numeric>

#include "core/tiling.hpp"

namespace halocline::elliptic {
namespace {

/// Appends the nodes in some boxes to a list, and returns the part of the list that each box has.
std::vector<PeerBox> list_nodes(const Graph& graph, const std::vector<PeerBox>& boxes,
                                std::vector<int>& list) {
  std::vector<PeerBox> parts;
  for (const auto& [peer, box] : boxes) {
    const Index first = std::ssize(list);
    box.for_each_cell([&](const Index3& cell) {
      graph.visit_nodes(graph.box().offset_of(cell),
                        [&](const Graph::Entry& entry) { list.push_back(static_cast<int>(entry.number)); });
    });
    if (std::ssize(list) > first) parts.push_back({peer, {{first, 0, 0}, {std::ssize(list), 1, 1}}});
  }
  return parts;
}

Cells cells_for(const Graph& graph) {
  if (std::max(graph.node_count(), graph.link_count() / 2) >= std::numeric_limits<int>::max())
    throw Error("a block has too many cells for its coarse levels; use more ranks");
  return Cells::row_of(static_cast<int>(graph.node_count()));
}

NodeTerms terms_of(const Graph::Entry& entry, double unit) {
  const GraphNode& node = entry.node;
  NodeTerms terms{node.totals,
                  unit * (node.boundary[0] + node.boundary[1] + node.boundary[2] + node.bulk_sink)};
  if (entry.links.empty()) terms.totals.stiffness = unit * (node.within[0] + node.within[1] + node.within[2]);
  return terms;
}

HostArray<int> parents_of(const Graph& graph, const Aggregation<std::uint32_t>& aggregation,
                          const LevelShape& coarse) {
  HostArray<int> parents(graph.node_count());
  graph.visit_cells([&](const Index3& cell) {
    graph.visit_nodes(graph.box().offset_of(cell), [&](const Graph::Entry& entry) {
      const std::uint32_t slot = aggregation.slots[entry.number];
      parents[entry.number] = no_node;
      if (slot == Aggregation<std::uint32_t>::no_parent) return;
      const auto along = [&](int axis) { return coarse.image(axis, coarse.parent_of(axis, cell[axis])); };
      const Index parent = coarse.stored().offset_of({along(0), along(1), along(2)});
      parents[entry.number] = static_cast<int>(aggregation.coarse.first_node(parent) + slot);
    });
  });
  return parents;
}

/// Calls `visit(child, parent)` on all threads. One thread takes all the children of a parent, in order.
/// Ghost cells may repeat a child as its periodic image, so only the restricted cells' own children count.
template <class Visit>
void visit_own_children(const Graph& graph, const HostArray<int>& parents, const LevelShape& coarse,
                        const Visit& visit) {
  constexpr Index cells_per_task = 4096;
  for_each_in_parallel(cut_into_slabs(coarse.restricted(), cells_per_task), [&](const Box& slab) {
    const Box box = coarse.children_of(slab);
    for (Index row = 0; row < box.rows(); ++row) {
      const Index first = graph.box().offset_of(box.row_start(row));
      const Index last = first + box.extent(0) - 1;
      const Index end = graph.first_node(last) + std::ssize(graph.nodes_of(last));
      for (Index node = graph.first_node(first); node < end; ++node) {
        if (parents[node] != no_node) visit(static_cast<int>(node), parents[node]);
      }
    }
  });
}

}  // namespace

NodeExchange::NodeExchange(Workspace& workspace, const Graph& graph, const BoxRoutes& routes)
    : workspace_(workspace) {
  std::vector<int> sent;
  std::vector<int> received;
  number_ = workspace.exchanges.add(
      {list_nodes(graph, routes.sends, sent), list_nodes(graph, routes.receives, received)},
      Precision::float64);
  if (!moves_anything()) return;
  sent_ = DeviceArray<int>::copy_of(workspace.backend, sent);
  received_ = DeviceArray<int>::copy_of(workspace.backend, received);
  list_ = DeviceArray<double>(workspace.backend, std::max(sent_.size(), received_.size()));
}

void NodeExchange::exchange(double* values) const {
  if (!moves_anything()) return;
  const auto copy = [&](NodeCopy::Way way, const DeviceArray<int>& nodes) {
    workspace_.kernels->run(
        NodeCopy{Cells::row_of(static_cast<int>(nodes.size())), way, nodes.data(), values, list_.data()});
  };
  copy(NodeCopy::Way::to_list, sent_);
  workspace_.exchanges.exchange(
      number_, FieldView::packed(list_.data(), {{}, {list_.size(), 1, 1}}, Precision::float64));
  copy(NodeCopy::Way::from_list, received_);
}

GraphLevel::GraphLevel(Workspace& workspace, LevelShape shape, const Graph& graph, double unit)
    : workspace_(workspace),
      shape_(std::move(shape)),
      nodes_(cells_for(graph)),
      unit_(unit),
      diagonals_(workspace.backend, graph.node_count()),
      load_(workspace.zeros<double>(nodes_.layout)),
      smoothed_(workspace.zeros<double>(nodes_.layout)),
      result_(workspace.zeros<double>(nodes_.layout)),
      load_exchange_(workspace, graph, shape_.routes_of_loads()),
      result_exchange_(workspace, graph, shape_.routes_of_results()) {
  if (!shape_.owned().empty()) upload(graph);
}

/// A link that leaves the stored cells leads back to its own node, and so passes nothing.
void GraphLevel::upload(const Graph& graph) {
  const HostArray<std::uint32_t> first_links(graph.node_count() + 1);
  const HostArray<NodeLink> links(graph.link_count());
  const HostArray<NodeTerms> terms(graph.node_count());
  std::atomic<bool> has_closed_region = false;
  graph.visit_all_nodes(shape_, [&](const Site& site, const Graph::Entry& entry) {
    first_links[entry.number] = static_cast<std::uint32_t>(entry.first_link);
    terms[entry.number] = terms_of(entry, unit_);
    if (entry.links.empty() && entry.node.totals.sink == 0) has_closed_region = true;
    for (Index number = entry.first_link; const GraphLink& link : entry.links) {
      const Index other =
          link.is_stored_from(site) ? graph.first_node(link.cell_from(site)) + link.slot : entry.number;
      links[number++] = {static_cast<int>(other), link.conductance};
    }
  });
  first_links[graph.node_count()] = static_cast<std::uint32_t>(graph.link_count());
  has_closed_region_ = has_closed_region;
  first_links_ = DeviceArray<std::uint32_t>::copy_of(workspace_.backend, first_links);
  links_ = DeviceArray<NodeLink>::copy_of(workspace_.backend, links);
  terms_ = DeviceArray<NodeTerms>::copy_of(workspace_.backend, terms);
  form_ = {first_links_.data(), links_.data(), diagonals_.data()};
}

void GraphLevel::link_to(GraphLevel& coarse, const Graph& graph,
                         const Aggregation<std::uint32_t>& aggregation) {
  const HostArray<int> parents = parents_of(graph, aggregation, coarse.shape_);
  const auto visit_children = [&](const auto& visit) {
    visit_own_children(graph, parents, coarse.shape_, visit);
  };
  std::vector<int> first_children(aggregation.coarse.node_count() + 1);
  visit_children([&](int /*child*/, int parent) { ++first_children[parent + 1]; });
  std::partial_sum(first_children.begin(), first_children.end(), first_children.begin());
  const HostArray<int> children(first_children.back());
  std::vector<int> next = first_children;
  visit_children([&](int child, int parent) { children[next[parent]++] = child; });
  parents_ = DeviceArray<int>::copy_of(workspace_.backend, parents);
  coarse.first_children_ = DeviceArray<int>::copy_of(workspace_.backend, first_children);
  coarse.children_ = DeviceArray<int>::copy_of(workspace_.backend, children);
  coarse_ = &coarse;
}

void GraphLevel::set_shift(double shift) {
  if (shape_.owned().empty()) return;
  workspace_.kernels->run(GraphShift{nodes_, shift, 1 / unit_, form_, terms_.data(), diagonals_.data()});
}

void GraphLevel::add_to(Cycle& cycle, std::span<const int> visits) const {
  load_exchange_.add_to(cycle, load());
  for (int visit = 0; visit < visits.front(); ++visit) {
    if (!shape_.owned().empty()) add_visit(cycle, visit == 0, visits.subspan(1));
    if (!shape_.is_gathered()) result_exchange_.add_to(cycle, result());
  }
  if (shape_.is_gathered()) result_exchange_.add_to(cycle, result());
}

/// A second visit goes on from the result of the first.
void GraphLevel::add_visit(Cycle& cycle, bool is_first, std::span<const int> coarser_visits) const {
  // On the last level no node has a link, so one full sweep from zero solves it.
  if (coarse_ == nullptr)
    return cycle.add(Sweep<GraphForm>{nodes_, form_, load(), smoothed_.data(), result(), 1});
  std::vector<CycleOperation> down;
  if (is_first) down.emplace_back(FirstSweep<GraphForm>{nodes_, form_, load(), result(), usual_weights()[0]});
  append_sweeps(down, nodes_, form_, usual_weights(), load(), result(), smoothed_.data(), is_first ? 1 : 0);
  double* const values = is_first ? smoothed_.data() : result();
  double* const residual = is_first ? result() : smoothed_.data();
  down.emplace_back(Residual<GraphForm>{nodes_, form_, load(), values, residual});
  down.emplace_back(coarse_->restriction(residual));
  for (const CycleOperation& operation : down) cycle.add(operation);

  coarse_->add_to(cycle, coarser_visits);

  std::vector<CycleOperation> up{
      Prolongation<NodeParents, double>{nodes_, {parents_.data()}, coarse_->result(), values, result()}};
  append_sweeps(up, nodes_, form_, usual_weights(), load(), result(), smoothed_.data());
  for (const CycleOperation& operation : up) cycle.add(operation);
}

void GraphLevel::find_region_values(RegionRule rule, double shift) const {
  load_exchange_.exchange(load());
  if (coarse_ != nullptr) {
    workspace_.kernels->run(coarse_->restriction(load()));
    coarse_->find_region_values(rule, shift);
  }
  if (!shape_.owned().empty()) {
    workspace_.kernels->run(RegionValues{nodes_,
                                         rule,
                                         shift,
                                         terms_.data(),
                                         {parents_.data()},
                                         coarse_ != nullptr ? coarse_->load() : nullptr,
                                         load()});
  }
  result_exchange_.exchange(load());
}

}  // namespace halocline::elliptic
