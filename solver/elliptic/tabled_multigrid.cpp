// Multigrid for any equations. The finest level is a grid with a table of stencils, and the others are
// graphs.
#include <deque>

#include "solver/elliptic/graph_level.hpp"
#include "solver/elliptic/multigrid.hpp"

namespace halocline::elliptic {
namespace {

/// How often a W-cycle visits each level for one visit to the level above. A second visit pays on the first
/// few levels that are much smaller than the one above. Further down, its launches would cost more.
std::vector<int> visits_for(const std::vector<Index>& node_counts, Index finest_count) {
  int doublings_left = 3;
  std::vector<int> visits;
  for (Index above = finest_count; const Index count : node_counts) {
    const bool is_last = visits.size() + 1 == node_counts.size();
    visits.push_back(doublings_left > 0 && 5 * count < 2 * above && !is_last ? 2 : 1);
    doublings_left -= visits.back() - 1;
    above = count;
  }
  return visits;
}

class TabledMultigrid final : public Multigrid {
 public:
  TabledMultigrid(Workspace& workspace, const GridLevel& finest, const ExactResidual& residual,
                  const TermsOfCells& terms)
      : workspace_(workspace), finest_(finest), residual_(residual) {
    add_coarser_levels(add_first_level(CellTable(workspace.communicator, finest, terms)));
    has_closed_regions_ = workspace.communicator.any(
        has_closed_regions_ || std::ranges::any_of(levels_, &GraphLevel::has_closed_region));
  }

  ExactForm exact_form() const override { return exact(); }
  double unit() const override { return unit_; }
  double assumed_least_eigenvalue() const override { return 0.1; }
  bool has_closed_regions() const override { return has_closed_regions_; }
  bool may_have_weak_regions() const override { return true; }

  void set_shift(double shift) override {
    shift_ = shift;
    workspace_.kernels->run(TableShift{Cells::row_of(static_cast<int>(exact_table_.size())), shift, 1 / unit_,
                                       exact_table_.data(), smoothing_table_.data()});
    for (GraphLevel& level : levels_) level.set_shift(shift);
  }

  Cycle make_cycle(CycleKind kind) override {
    const TabledForm form{entries_.data(), smoothing_table_.data()};
    const GraphLevel& coarse = levels_.front();
    Cycle cycle(*workspace_.kernels);
    cycle.add(finest_.smoothing_down<TabledForm, SlotParents>(form));
    if (workspace_.exchanges.moves_anything(residual_.ghost_exchange))
      cycle.add_exchange([this] { exchange_residual(); });
    SlotRestriction of_residual = restriction();
    of_residual.correction = finest_.smoothed.data();
    cycle.add(of_residual);
    coarse.add_to(cycle, kind == CycleKind::w_cycle ? visits_ : std::vector(visits_.size(), 1));
    cycle.add(finest_.smoothing_up(form, parents(), coarse.result()));
    return cycle;
  }

  void update_regions(const RegionUpdate& update) override {
    const GraphLevel& coarse = levels_.front();
    exchange_residual();
    workspace_.kernels->run(restriction());
    coarse.find_region_values(update.rule, shift_);
    const TabledRegions regions{parents(), coarse.load(), update.rule, shift_,
                                static_cast<const double*>(residual_.field.data)};
    workspace_.kernels->run(
        RegionAddition<ExactTabled, TabledRegions>{finest_.cells_of(finest_.shape.owned()), exact(), regions,
                                                   update.factor, update.times_capacity, update.target});
  }

 private:
  /// The coarsest graph so far.
  struct Frontier {
    Graph graph;
    Index nodes_in_all;
    bool has_links;
  };

  Frontier add_first_level(const CellTable& table) {
    unit_ = table.unit();
    has_closed_regions_ = table.has_closed_cell();
    const LevelShape shape = finest_.shape.coarser();
    Aggregation<std::uint8_t> aggregation = aggregate(table, finest_.shape, shape, workspace_.communicator);
    workspace_.communicator.together([&] {
      Backend& backend = workspace_.backend;
      entries_ = DeviceArray<std::uint32_t>::copy_of(backend, table.entries());
      exact_table_ = DeviceArray<ExactStencil>::copy_of(backend, table.exact_stencils());
      smoothing_table_ = DeviceArray<SmoothingStencil>(backend, exact_table_.size());
      slots_ = DeviceArray<std::uint8_t>::copy_of(backend, aggregation.slots);
      first_nodes_ = DeviceArray<int>::copy_of(backend, first_nodes_of(aggregation.coarse));
      families_.emplace(backend, finest_, shape, shape.layout(1));
      levels_.emplace_back(workspace_, shape, aggregation.coarse, unit_);
    });
    return {std::move(aggregation.coarse), aggregation.nodes_in_all, aggregation.has_links};
  }

  void add_coarser_levels(Frontier frontier) {
    std::vector<Index> node_counts{frontier.nodes_in_all};
    while (frontier.has_links && !levels_.back().shape().owned().empty()) {
      GraphLevel& finer = levels_.back();
      const LevelShape shape = finer.shape().coarser();
      auto aggregation = aggregate(frontier.graph, finer.shape(), shape, workspace_.communicator);
      finer.link_to(levels_.emplace_back(workspace_, shape, aggregation.coarse, unit_), frontier.graph,
                    aggregation);
      frontier = {std::move(aggregation.coarse), aggregation.nodes_in_all, aggregation.has_links};
      node_counts.push_back(frontier.nodes_in_all);
    }
    visits_ = visits_for(node_counts, finest_.shape.grid().cell_count());
  }

  static HostArray<int> first_nodes_of(const Graph& graph) {
    HostArray<int> first_nodes(graph.box().volume() + 1);
#pragma omp parallel for schedule(static)
    for (Index cell = 0; cell < graph.box().volume(); ++cell)
      first_nodes[cell] = static_cast<int>(graph.first_node(cell));
    first_nodes[graph.box().volume()] = static_cast<int>(graph.node_count());
    return first_nodes;
  }

  ExactTabled exact() const { return {entries_.data(), exact_table_.data()}; }
  SlotParents parents() const { return {families_.value().parents(), first_nodes_.data(), slots_.data()}; }

  void exchange_residual() { workspace_.exchanges.exchange(residual_.ghost_exchange, residual_.field); }

  SlotRestriction restriction() const {
    const LevelShape& shape = levels_.front().shape();
    return {.cells = shape.cells_of(shape.restricted(), shape.layout(1)),
            .children = families_.value().children(),
            .first_nodes = first_nodes_.data(),
            .slots = slots_.data(),
            .fine = static_cast<const double*>(residual_.field.data),
            .target = levels_.front().load(),
            .fine_layout = finest_.layout,
            .form = exact(),
            .shift = shift_,
            .scale = residual_.scale,
            .inverse_unit = 1 / unit_};
  }

  Workspace& workspace_;
  const GridLevel& finest_;
  ExactResidual residual_;
  double unit_ = 1;
  double shift_ = 0;
  bool has_closed_regions_ = false;

  DeviceArray<std::uint32_t> entries_;
  DeviceArray<ExactStencil> exact_table_;
  DeviceArray<SmoothingStencil> smoothing_table_;
  DeviceArray<std::uint8_t> slots_;
  DeviceArray<int> first_nodes_;
  std::optional<CellFamilies> families_;
  std::deque<GraphLevel> levels_;
  std::vector<int> visits_;
};

}  // namespace

std::unique_ptr<Multigrid> Multigrid::of(Workspace& workspace, const GridLevel& finest,
                                         const ExactResidual& residual, const TermsOfCells& terms) {
  return std::make_unique<TabledMultigrid>(workspace, finest, residual, terms);
}

}  // namespace halocline::elliptic
