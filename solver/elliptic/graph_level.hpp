#pragma once

#include "solver/elliptic/aggregation.hpp"

namespace halocline::elliptic {

/// Fills the values of some nodes from those of other ranks.
class NodeExchange {
 public:
  NodeExchange(Workspace& workspace, const Graph& graph, const BoxRoutes& routes);

  bool moves_anything() const { return workspace_.exchanges.moves_anything(number_); }

  void exchange(double* values) const;

  void add_to(Cycle& cycle, double* values) const {
    if (moves_anything()) cycle.add_exchange([this, values] { exchange(values); });
  }

 private:
  Workspace& workspace_;
  DeviceArray<int> sent_;
  DeviceArray<int> received_;
  DeviceArray<double> list_;
  BoxExchanges::Number number_;
};

/// A coarse level whose unknowns are the nodes of a graph, on the device. Its operations visit the ghost
/// nodes too, so that a visit needs no exchange between its sweeps.
class GraphLevel {
 public:
  GraphLevel(Workspace& workspace, LevelShape shape, const Graph& graph, double unit);

  /// Gives this level's nodes their parents, and those their children. `graph` is the one it was made from.
  void link_to(GraphLevel& coarse, const Graph& graph, const Aggregation<std::uint32_t>& aggregation);

  const LevelShape& shape() const { return shape_; }
  /// Whether one of its nodes is a whole region without a sink.
  bool has_closed_region() const { return has_closed_region_; }

  double* load() const { return load_.data(); }
  double* result() const { return result_.data(); }

  void set_shift(double shift);

  /// Lists the work that turns the restricted nodes' loads into results in all stored nodes. `visits` has the
  /// number of visits to this level and to each coarser one, for each visit to the level above.
  void add_to(Cycle& cycle, std::span<const int> visits) const;

  /// Turns the restricted nodes' loads into their regions' values, in the loads of all stored nodes.
  void find_region_values(RegionRule rule, double shift) const;

 private:
  void upload(const Graph& graph);
  void add_visit(Cycle& cycle, bool is_first, std::span<const int> coarser_visits) const;

  NodeRestriction restriction(const double* fine) const {
    return {nodes_, first_children_.data(), children_.data(), fine, load()};
  }

  Workspace& workspace_;
  LevelShape shape_;
  Cells nodes_;
  double unit_;
  bool has_closed_region_ = false;
  const GraphLevel* coarse_ = nullptr;

  DeviceArray<std::uint32_t> first_links_;
  DeviceArray<NodeLink> links_;
  DeviceArray<NodeTerms> terms_;
  DeviceArray<NodeDiagonal> diagonals_;
  GraphForm form_{};
  DeviceArray<int> parents_;
  DeviceArray<int> first_children_;
  DeviceArray<int> children_;

  DeviceArray<double> load_;
  DeviceArray<double> smoothed_;
  DeviceArray<double> result_;
  NodeExchange load_exchange_;
  NodeExchange result_exchange_;
};

}  // namespace halocline::elliptic
