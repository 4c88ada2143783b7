#pragma once

#include "solver/elliptic/elliptic_operator.hpp"
#include "solver/elliptic/graph.hpp"
#include "solver/elliptic/grid_level.hpp"

namespace halocline::elliptic {

/// The terms of the finest level's stored cells, on the host. Nearby cells that are alike share an entry.
///
/// It can be read like a Graph, in which each cell that has any terms is one node.
class CellTable {
 public:
  /// Collective.
  CellTable(const Communicator& communicator, const GridLevel& level, const CellTermsSource& source);

  double unit() const { return unit_; }
  const HostArray<std::uint32_t>& entries() const { return entries_; }  ///< In the level's layout.
  HostArray<ExactStencil> exact_stencils() const;

  Index node_count() const { return entries_.size(); }
  Index first_node(const Index3& cell) const { return view_.offset(cell); }

  /// Whether two boxes have the same shape, and the same entries in the same places.
  bool are_alike(const Box& first, const Box& second) const {
    if (first.extents() != second.extents()) return false;
    const std::uint32_t* const own = &entries_[first_node(first.lower)];
    const std::uint32_t* const other = &entries_[first_node(second.lower)];
    for (Index z = 0; z < first.extent(2); ++z) {
      for (Index y = 0; y < first.extent(1); ++y) {
        const Index row = y * view_.stride(1) + z * view_.stride(2);
        for (Index x = row; x < row + first.extent(0); ++x) {
          if (own[x] != other[x]) return false;
        }
      }
    }
    return true;
  }

  template <class Visit>
  void visit_nodes(const Index3& cell, const Visit& visit) const {
    const Index number = first_node(cell);
    const CellTerms& terms = table_[entries_[number]];
    std::array<GraphLink, std::size_t{side_count} * axis_count> links;
    std::size_t count = 0;
    GraphNode node{.totals = {total_sink(terms), terms.capacity},
                   .bulk_sink = in_units(std::abs(terms.sink))};
    for (std::int16_t axis = 0; axis < axis_count; ++axis) {
      node.boundary[axis] = in_units(terms.boundary[axis]);
      if (terms.lower[axis] > 0) links[count++] = {in_units(terms.lower[axis]), 0, axis, -1};
      if (terms.upper[axis] > 0) links[count++] = {in_units(terms.upper[axis]), 0, axis, 1};
    }
    if (count > 0 || node.totals.sink != 0 || node.totals.capacity != 0)
      visit(Graph::Entry{number, node, {links.data(), count}, 0});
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

  void fill(const CellTermsSource& source);
  void choose_unit(const Communicator& communicator);

  FieldView view_;  ///< Only for its offsets.
  HostArray<std::uint32_t> entries_;
  HostArray<CellTerms> table_;
  double unit_ = 1;
  double inverse_unit_ = 1;
};

}  // namespace halocline::elliptic
