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
  /// The offset of the other node's cell, from the site of its own. Beyond the stored cells it is its own.
  Index cell_from(const Site& site) const {
    return site.offset + (step < 0 ? site.down[axis] : step > 0 ? site.up[axis] : 0);
  }
  bool is_stored_from(const Site& site) const { return step == 0 || cell_from(site) != site.offset; }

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
  void add_node(const GraphNode& node, std::span<const GraphLink> own_links) {
    links.insert(links.end(), own_links.begin(), own_links.end());
    nodes.emplace_back(node).end_link = static_cast<std::uint32_t>(links.size());
  }

  void add_nodes_of(const GraphSegment& other) {
    for (std::uint32_t node = 0; node < other.nodes.size(); ++node)
      add_node(other.nodes[node], other.links_of(node));
  }

  void clear() {
    first_nodes.resize(1);
    nodes.clear();
    links.clear();
  }

  std::uint32_t first_link(std::uint32_t node) const { return node == 0 ? 0 : nodes[node - 1].end_link; }
  std::span<const GraphLink> links_of(std::uint32_t node) const {
    return {links.data() + first_link(node), links.data() + nodes[node].end_link};
  }

  std::vector<std::uint32_t> first_nodes{0};  ///< For each cell, and then the number of nodes.
  std::vector<GraphNode> nodes;
  std::vector<GraphLink> links;
};

/// The equations of a coarse level on the host. Each cell of a box has any number of nodes. Nodes and links
/// are numbered in the order of their cells, and a cell is named by its offset in the box.
class Graph {
 public:
  Graph() = default;

  /// Calls `add_nodes(cell, segment)` for each cell, on all threads. Each thread has its own copy of it.
  template <class AddNodes>
  Graph(const Box& box, const AddNodes& add_nodes)
      : box_(box), segments_(divide_up(box.volume(), segment_cells)) {
    for_each_in_parallel(segments_, [&](const GraphSegment& one) {
      const Index number = &one - segments_.data();
      thread_local GraphSegment growing;  // Only the copy that is kept takes new memory.
      growing.clear();
      AddNodes own = add_nodes;
      visit_cells_of(number, [&](const Index3& cell) {
        own(cell, growing);
        growing.first_nodes.push_back(static_cast<std::uint32_t>(growing.nodes.size()));
      });
      segments_[number] = growing;
    });
    number_nodes();
  }

  /// Collective if the level is. From the graph of the restricted cells, makes that of the stored ones.
  static Graph with_ghosts(Graph restricted, const LevelShape& shape, const Communicator& communicator);

  const Box& box() const { return box_; }
  Index node_count() const { return first_nodes_.back(); }
  Index link_count() const { return first_links_.back(); }

  Index first_node(Index cell) const {
    const Place place = place_of(cell);
    return first_nodes_[place.segment] + segments_[place.segment].first_nodes[place.cell];
  }

  std::span<const GraphNode> nodes_of(Index cell) const {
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
  void visit_nodes(Index cell, const Visit& visit) const {
    const Place place = place_of(cell);
    const GraphSegment& segment = segments_[place.segment];
    for (std::uint32_t node = segment.first_nodes[place.cell]; node < segment.first_nodes[place.cell + 1];
         ++node) {
      visit(Entry{first_nodes_[place.segment] + node, segment.nodes[node], segment.links_of(node),
                  first_links_[place.segment] + segment.first_link(node)});
    }
  }

  /// Calls `visit(cell)` for each cell, on all threads.
  template <class Visit>
  void visit_cells(const Visit& visit) const {
    for_each_in_parallel(segments_,
                         [&](const GraphSegment& one) { visit_cells_of(&one - segments_.data(), visit); });
  }

  /// Calls `visit(site, entry)` for each node, on all threads. The graph must be that of the stored cells.
  template <class Visit>
  void visit_all_nodes(const LevelShape& shape, const Visit& visit) const {
    const CellLayout layout = shape.layout(1);
    visit_cells([&](const Index3& cell) {
      if (nodes_of(box_.offset_of(cell)).empty()) return;
      const Site site = layout.site(shape.coordinates_of(cell));
      visit_nodes(site.offset, [&](const Entry& entry) { visit(site, entry); });
    });
  }

  std::span<GraphLink> links_to_change(Index cell, const Entry& entry) {
    const std::size_t segment = place_of(cell).segment;
    return std::span(segments_[segment].links)
        .subspan(entry.first_link - first_links_[segment], entry.links.size());
  }

 private:
  static constexpr Index segment_cells = 2048;

  struct Place {
    std::size_t segment;
    std::size_t cell;
  };

  static Place place_of(std::size_t cell) { return {cell / segment_cells, cell % segment_cells}; }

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
