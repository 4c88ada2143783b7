#pragma once

#include <span>
#include <vector>

#include "core/parallel.hpp"
#include "kernels/elliptic/region_operations.hpp"
#include "mpi/communicator.hpp"
#include "solver/elliptic/level_shape.hpp"

namespace halocline::elliptic {

/// It names its other node by the way to that node's cell, so it holds on any rank and in any periodic image.
struct GraphLink {
  float conductance = 0;
  std::uint32_t slot = 0;  ///< The other node's place among those of its cell.
  std::int16_t axis = 0;   ///< Of the finest level's faces that it stands for.
  std::int16_t step = 0;   ///< To the other node's cell along that axis: -1, 0 or 1.
};

/// A set of connected cells of the finest level. What is in single precision is in the preconditioner's unit.
struct GraphNode {
  RegionTerms totals;
  std::array<float, axis_count> boundary{};  ///< As in CellTerms.
  std::array<float, axis_count> within{};    ///< The conductance between its children, along each axis.
  float bulk_sink = 0;                       ///< The rest of its sink, with growth counted as decay.
  std::uint32_t end_link = 0;                ///< Among the links of its GraphSegment.
};

/// The nodes of some consecutive cells.
struct GraphSegment {
  void add_node(GraphNode node, std::span<const GraphLink> own_links) {
    links.insert(links.end(), own_links.begin(), own_links.end());
    node.end_link = static_cast<std::uint32_t>(links.size());
    nodes.push_back(node);
  }

  std::uint32_t first_link(std::uint32_t node) const { return node == 0 ? 0 : nodes[node - 1].end_link; }

  std::vector<std::uint32_t> first_nodes{0};  ///< For each cell, and then the number of nodes.
  std::vector<GraphNode> nodes;
  std::vector<GraphLink> links;
};

/// The equations of a coarse level on the host. Each cell of a box has any number of nodes. Nodes and links
/// are numbered in the order of their cells.
class Graph {
 public:
  Graph() = default;

  /// Calls `add_nodes(cell, segment)` for each cell, on all threads. Each thread has its own copy of it.
  template <class AddNodes>
  Graph(const Box& box, const AddNodes& add_nodes)
      : box_(box), segments_(divide_up(box.volume(), segment_cells)) {
    for_each_in_parallel(segments_, [&](const GraphSegment& one) {
      const Index number = &one - segments_.data();
      GraphSegment& segment = segments_[number];
      AddNodes own = add_nodes;
      visit_cells_of(number, [&](const Index3& cell) {
        own(cell, segment);
        segment.first_nodes.push_back(static_cast<std::uint32_t>(segment.nodes.size()));
      });
    });
    number_nodes();
  }

  /// Collective if the level is. From the graph of the restricted cells, makes that of the stored ones.
  static Graph with_ghosts(Graph restricted, const LevelShape& shape, const Communicator& communicator);

  const Box& box() const { return box_; }
  Index node_count() const { return first_nodes_.back(); }
  Index link_count() const { return first_links_.back(); }

  Index first_node(const Index3& cell) const {
    const Place place = place_of(cell);
    return first_nodes_[place.segment] + segments_[place.segment].first_nodes[place.cell];
  }

  std::span<const GraphNode> nodes_of(const Index3& cell) const {
    const Place place = place_of(cell);
    const GraphSegment& segment = segments_[place.segment];
    return {segment.nodes.data() + segment.first_nodes[place.cell],
            segment.nodes.data() + segment.first_nodes[place.cell + 1]};
  }

  /// One node, as `visit_nodes` gives it.
  struct Entry {
    Index number;
    const GraphNode& node;
    std::span<const GraphLink> links;
    Index first_link;
  };

  template <class Visit>
  void visit_nodes(const Index3& cell, const Visit& visit) const {
    const Place place = place_of(cell);
    const GraphSegment& segment = segments_[place.segment];
    for (std::uint32_t node = segment.first_nodes[place.cell]; node < segment.first_nodes[place.cell + 1];
         ++node) {
      const std::uint32_t first = segment.first_link(node);
      visit(Entry{first_nodes_[place.segment] + node,
                  segment.nodes[node],
                  {segment.links.data() + first, segment.nodes[node].end_link - first},
                  first_links_[place.segment] + first});
    }
  }

  /// Calls `visit(cell)` for each cell, on all threads.
  template <class Visit>
  void visit_cells(const Visit& visit) const {
    for_each_in_parallel(segments_,
                         [&](const GraphSegment& one) { visit_cells_of(&one - segments_.data(), visit); });
  }

  void set_conductance(const Index3& cell, Index link, float conductance) {
    const Index segment = place_of(cell).segment;
    segments_[segment].links[link - first_links_[segment]].conductance = conductance;
  }

 private:
  static constexpr Index segment_cells = 2048;

  struct Place {
    Index segment;
    Index cell;
  };

  Place place_of(const Index3& cell) const {
    const Index offset = box_.offset_of(cell);
    return {offset / segment_cells, offset % segment_cells};
  }

  template <class Visit>
  void visit_cells_of(Index segment, const Visit& visit) const {
    const Index end = std::min((segment + 1) * segment_cells, box_.volume());
    for (Index offset = segment * segment_cells; offset < end;) {
      Index3 cell = shifted(box_.row_start(offset / box_.extent(0)), 0, offset % box_.extent(0));
      for (; cell[0] < box_.upper[0] && offset < end; ++cell[0], ++offset) visit(cell);
    }
  }

  void number_nodes();
  void copy_nodes(const Index3& cell, GraphSegment& target) const;
  void append_to(std::vector<std::byte>& message) const;
  static Graph take_from(std::span<const std::byte>& message, const Box& box);

  Box box_;
  std::vector<GraphSegment> segments_;
  std::vector<Index> first_nodes_{0};  ///< Of each segment, and then the total.
  std::vector<Index> first_links_{0};
};

}  // namespace halocline::elliptic
