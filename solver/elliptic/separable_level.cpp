#include "solver/elliptic/separable_level.hpp"

#include <numeric>

namespace halocline::elliptic {
namespace {

/// A coarse face conducts as the way between the two coarse centres does. That way has the fine face, and a
/// part of the face within each merged cell.
SeparableTerms::Axis coarser_axis(const SeparableTerms::Axis& fine, int axis, const LevelShape& finer,
                                  const LevelShape& coarse) {
  const Index count = coarse.grid().cells[axis];
  const bool is_walled = coarse.grid().walled[axis];
  const std::vector<double>& widths = finer.widths(axis);
  const auto resistance_within = [&](Index cell, int side) {
    if (is_walled && (cell < 0 || cell == count)) return 0.0;
    const Index first = coarse.first_child(axis, wrap(cell, count));
    if (coarse.first_child(axis, wrap(cell, count) + 1) == first + 1) return 0.0;
    return widths[first + opposite(side)] / (widths[first] + widths[first + 1]) / fine.faces[first + 1];
  };
  SeparableTerms::Axis result;
  for (Index face = 0; face <= count; ++face) {
    const double own = is_walled || count > 1 ? fine.faces[coarse.first_child(axis, face)] : 0;
    result.faces.push_back(
        own / (1 + own * (resistance_within(face - 1, upper_side) + resistance_within(face, lower_side))));
  }
  for (Index cell = 0; cell < count; ++cell) {
    result.volumes.push_back(std::accumulate(fine.volumes.begin() + coarse.first_child(axis, cell),
                                             fine.volumes.begin() + coarse.first_child(axis, cell + 1), 0.0));
  }
  return result;
}

}  // namespace

double greatest_diagonal(const SeparableTerms& terms) {
  double total = std::abs(terms.sink);
  for (const auto& [faces, volumes] : terms.axes) {
    double greatest = 0;
    for (std::size_t cell = 0; cell < volumes.size(); ++cell)
      greatest = std::max(greatest, (faces[cell] + faces[cell + 1]) / volumes[cell]);
    total += greatest;
  }
  return total > 0 ? total : terms.capacity;
}

SeparableLevel::SeparableLevel(Workspace& workspace, LevelShape shape, const GridLevel& finer,
                               const Axes& finer_axes, double unit)
    : grid(workspace, std::move(shape)),
      axes{coarser_axis(finer_axes[0], 0, finer.shape, grid.shape),
           coarser_axis(finer_axes[1], 1, finer.shape, grid.shape),
           coarser_axis(finer_axes[2], 2, finer.shape, grid.shape)},
      on_device(workspace.backend, grid.shape, axes, unit),
      families(workspace.backend, finer, grid.shape, grid.layout,
               {finer_axes[0].volumes, finer_axes[1].volumes, finer_axes[2].volumes}),
      result_exchange(workspace.exchanges.add(grid.shape.routes_of_read_results(), Precision::float32)) {}

void SeparableLevel::add_correction(Workspace& workspace, Cycle& cycle, const GridLevel& finer,
                                    const std::function<void()>& add_visit) const {
  const auto add_exchange = [&](BoxExchanges::Number number, const FieldView& field) {
    if (workspace.exchanges.moves_anything(number))
      cycle.add_exchange([&workspace, number, field] { workspace.exchanges.exchange(number, field); });
  };
  cycle.add(MeanRestriction{grid.cells_of(grid.shape.restricted()), families.children(), finer.result.data(),
                            grid.load.data()});
  add_exchange(grid.load_exchange, grid.view_of(grid.load.data()));
  add_visit();
  add_exchange(result_exchange, grid.view_of(grid.result.data()));
}

}  // namespace halocline::elliptic
