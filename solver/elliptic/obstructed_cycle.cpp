#include "solver/elliptic/obstructed_cycle.hpp"

#include <atomic>

#include "core/parallel.hpp"
#include "core/split_mix.hpp"
#include "core/tiling.hpp"
#include "solver/elliptic/multigrid.hpp"

namespace halocline::elliptic {
namespace {

/// A face that the open equations give no conductance counts as open.
Apertures apertures_of(const CellTerms& terms, const Axes& open, const Grid& grid, const Index3& cell) {
  Apertures apertures{};
  for (int axis = 0; axis < axis_count; ++axis) {
    for (const int side : {lower_side, upper_side}) {
      const std::array conductances = grid.touches_wall(axis, side, cell) ? terms.boundary
                                      : side == lower_side                ? terms.lower
                                                                          : terms.upper;
      if (conductances[axis] == 0 && open[axis].faces[cell[axis] + side] > 0) apertures.set(axis, side, 0);
    }
  }
  return apertures;
}

/// Noise plus a ramp, so that the trial tests both the sweeps and the coarse levels.
float trial_error_at(const Grid& grid, const Index3& cell) {
  double error = uniform_random(0, global_index(cell, grid.cells));
  for (int axis = 0; axis < axis_count; ++axis)
    error += (axis + 1) * (static_cast<double>(cell[axis]) / static_cast<double>(grid.cells[axis]) - 0.5);
  return static_cast<float>(error);
}

Box hull_of_obstructed(const GridLevel& level, std::span<const Apertures> apertures) {
  Box hull;
  const Box& stored = level.shape.stored();
  for (Index number = 0; number < stored.rows(); ++number) {
    const Index3 start = stored.row_start(number);
    const std::span row =
        apertures.subspan(level.layout.offset(level.shape.coordinates_of(start)), stored.extent(0));
    const auto first = std::ranges::find_if_not(row, &Apertures::are_full);
    if (first == row.end()) continue;
    const auto end = std::ranges::find_if_not(row.rbegin(), row.rend(), &Apertures::are_full).base();
    hull = hull.hull(
        Box::of_cell(start).with_range(0, start[0] + (first - row.begin()), start[0] + (end - row.begin())));
  }
  return hull;
}

}  // namespace

ApertureForm ObstructedCycle::Level::form() const {
  ApertureForm own{
      {on_device.across(), on_device.planes(), 0, on_device.are_uniform()}, apertures.data(), {}};
  for (int axis = 0; axis < axis_count; ++axis) {
    const std::vector<double>& faces = axes[axis].faces;
    if (faces.front() > 0)
      own.lower_wall_shares[axis] = static_cast<float>(faces.front() / (faces.front() + faces.back()));
  }
  return own;
}

ObstructedCycle::ObstructedCycle(Workspace& workspace, const GridLevel& finest, const SeparableTerms& open)
    : workspace_(workspace),
      finest_axes_(open.axes),
      unit_(unit_for(greatest_diagonal(open))),
      finest_on_device_(workspace.backend, finest.shape, open.axes, unit_) {
  levels_.push_back({finest, finest_axes_, finest_on_device_});
  while (!levels_.back().grid.shape.owned().empty() && levels_.back().grid.shape.grid().cell_count() > 1) {
    const Level& finer = levels_.back();
    const SeparableLevel& next =
        coarser_.emplace_back(workspace, finer.grid.shape.coarser(), finer.grid, finer.axes, unit_);
    levels_.push_back({next.grid, next.axes, next.on_device});
  }
}

std::optional<Cycle> ObstructedCycle::obstruct(const Subdomain& subdomain, const TermsOfCells& terms) {
  const Trial trial = workspace_.communicator.together([&] { return find_finest_apertures(terms); });
  for (std::size_t number = 1; number < levels_.size(); ++number) find_coarser_apertures(number);
  Cycle cycle(*workspace_.kernels);
  add_visit(cycle, 0);
  return converges(cycle, subdomain, trial) ? std::optional(std::move(cycle)) : std::nullopt;
}

ObstructedCycle::Trial ObstructedCycle::find_finest_apertures(const TermsOfCells& terms) {
  Level& level = levels_.front();
  const LevelShape& shape = level.grid.shape;
  std::vector<Apertures> apertures(level.grid.layout.size());
  std::vector<float> trial_error(apertures.size());
  std::atomic<bool> has_sink = false;
  const auto add_piece = [&](const Box& piece) {
    std::vector<CellTerms> of_piece(piece.volume());
    terms.fill(piece, of_piece);
    piece.for_each_cell([&](const Index3& cell) {
      const CellTerms& own = of_piece[piece.offset_of(cell)];
      const Index offset = level.grid.layout.offset(shape.coordinates_of(cell));
      apertures[offset] = apertures_of(own, finest_axes_, shape.grid(), shape.grid().image(cell));
      if (std::ranges::max(own.boundary) > 0) has_sink = true;
      trial_error[offset] =
          own.capacity > 0 ? trial_error_at(shape.grid(), shape.grid().image(cell)) : void_value<float>;
    });
  };
  for_each_in_parallel(pieces_of(shape.stored()), add_piece, spacing_of_pieces);
  level.apertures = DeviceArray<Apertures>::copy_of(workspace_.backend, apertures);
  level.obstructed = hull_of_obstructed(level.grid, apertures);
  return {std::move(trial_error), has_sink};
}

/// Apertures travel as the loads do.
void ObstructedCycle::find_coarser_apertures(std::size_t number) {
  static_assert(sizeof(Apertures) == sizeof(float));
  Level& level = levels_[number];
  std::vector<Apertures> on_host(level.grid.layout.size());
  level.apertures = DeviceArray<Apertures>::copy_of(workspace_.backend, on_host);
  workspace_.kernels->run(ApertureRestriction{level.grid.cells_of(level.grid.shape.restricted()),
                                              coarser_[number - 1].families.children(),
                                              levels_[number - 1].apertures.data(), level.apertures.data()});
  if (workspace_.exchanges.moves_anything(level.grid.load_exchange))
    workspace_.exchanges.exchange(level.grid.load_exchange, level.grid.view_of(level.apertures.data()));
  workspace_.backend.copy_bytes(on_host.data(), level.apertures.data(), level.apertures.bytes());
  workspace_.backend.wait();
  level.obstructed = hull_of_obstructed(level.grid, on_host);
}

void ObstructedCycle::add_visit(Cycle& cycle, std::size_t number) const {
  const Level& level = levels_[number];
  const GridLevel& grid = level.grid;
  if (grid.shape.owned().empty()) return;
  const ApertureForm form = level.form();
  if (number + 1 == levels_.size()) {
    // One full sweep from zero solves for a single cell.
    return cycle.add(FirstSweep<ApertureForm>{grid.cells_of(grid.shape.owned()), form, grid.load.data(),
                                              grid.result.data(), 1});
  }
  const SeparableLevel& coarse = coarser_[number];
  const SweepChoice sweeps = coarse.sweeps_for_least_residual(grid);
  const auto add_smoothing = [&](const SeparableSmoothing& open) {
    if (level.obstructed.empty()) return cycle.add(open);
    cycle.add(ObstructedSmoothing{open, form, grid.cells_of(level.obstructed)});
  };
  add_smoothing(grid.smoothing_down<SeparableForm, CellParents>(form.open, sweeps.down));
  coarse.add_correction(workspace_, cycle, grid, [&] { add_visit(cycle, number + 1); });
  add_smoothing(
      grid.smoothing_up(form.open, coarse.families.parents(), coarse.grid.result.data(), sweeps.up));
}

/// Starts from a trial error with no load. The cycles must remove that error, or make it uniform in a closed
/// region. They pass if it shrinks to about 0.6 of its size or less in each cycle.
bool ObstructedCycle::converges(Cycle& cycle, const Subdomain& subdomain, const Trial& trial) {
  constexpr int most_cycles = 22;
  constexpr double wanted_reduction = 1e-5;
  const GridLevel& grid = levels_.front().grid;
  const auto error = DeviceArray<float>::copy_of(workspace_.backend, trial.first_error);
  const DeviceArray<float> zeros = workspace_.zeros<float>(grid.layout);
  const auto subtract = [&](float* target, float* first, float* second) {
    workspace_.backend.fields().combine(grid.view_of(target), {Combination::Kind::difference},
                                        grid.view_of(first), grid.view_of(second), grid.shape.with_ghosts(1));
  };
  const bool has_sink = workspace_.communicator.any(trial.has_sink);
  const auto spread = [&] {
    const FieldStatistics statistics = subdomain.statistics(grid.view_of(error.data()));
    return has_sink ? statistics.magnitude() : statistics.max() - statistics.min();
  };
  const std::function<void()> find_residual = workspace_.kernels->prepare(
      {Residual<ApertureForm>{grid.cells_of(grid.shape.owned()), levels_.front().form(), zeros.data(),
                              error.data(), grid.load.data()}});
  const double first = spread();
  for (int count = 0; count < most_cycles; ++count) {
    find_residual();
    workspace_.exchanges.exchange(grid.load_exchange, grid.view_of(grid.load.data()));
    cycle.run();
    subtract(grid.result.data(), zeros.data(), grid.result.data());
    subtract(error.data(), error.data(), grid.result.data());
    const double left = spread();
    if (left <= wanted_reduction * first) return true;
    if (!(left < 10 * first)) return false;  // It diverges.
  }
  return false;
}

}  // namespace halocline::elliptic
