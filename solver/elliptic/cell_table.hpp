#pragma once

#include "solver/elliptic/elliptic_operator.hpp"
#include "solver/elliptic/graph.hpp"
#include "solver/elliptic/grid_level.hpp"

namespace halocline::elliptic {

/// The terms of the finest level's stored cells, on the host. Most cells that are alike share an entry.
///
/// It can be read like a Graph, in which each cell that has a link is one node.
class CellTable {
 public:
  /// Collective.
  CellTable(const Communicator& communicator, const GridLevel& level, const TermsOfCells& source);

  double unit() const { return unit_; }
  const CellLayout& layout() const { return layout_; }
  const HostArray<std::uint32_t>& entries() const { return entries_; }
  HostArray<ExactStencil> exact_stencils() const;

  Index cells_per_entry() const { return entries_.size() / table_.size(); }
  /// Whether some cell is a closed region by itself.
  bool has_closed_cell() const;

  Index node_count() const { return entries_.size(); }
  static Index first_node(Index cell) { return cell; }

  template <class Visit>
  void visit_nodes(Index cell, const Visit& visit) const {
    const CellTerms& terms = table_[entries_[cell]];
    std::array<GraphLink, std::size_t{side_count} * axis_count> links;
    std::size_t count = 0;
    GraphNode node{.totals = {total_sink(terms), terms.capacity},
                   .bulk_sink = in_units(std::abs(terms.sink))};
    for (std::int16_t axis = 0; axis < axis_count; ++axis) {
      node.boundary[axis] = in_units(terms.boundary[axis]);
      if (terms.lower[axis] > 0) links[count++] = {in_units(terms.lower[axis]), 0, axis, -1};
      if (terms.upper[axis] > 0) links[count++] = {in_units(terms.upper[axis]), 0, axis, 1};
    }
    if (count > 0) visit(Graph::Entry{cell, node, {links.data(), count}, 0});
  }

 private:
  static double total_sink(const CellTerms& terms) {
    return terms.boundary[0] + terms.boundary[1] + terms.boundary[2] + terms.sink;
  }

  /// However weak a link is, it must not round to none.
  float in_units(double conductance) const {
    return conductance > 0
               ? std::max(static_cast<float>(conductance * inverse_unit_), std::numeric_limits<float>::min())
               : 0;
  }

  void choose_unit(const Communicator& communicator);

  CellLayout layout_;
  HostArray<std::uint32_t> entries_;
  HostArray<CellTerms> table_;
  double unit_ = 1;
  double inverse_unit_ = 1;
};

}  // namespace halocline::elliptic
