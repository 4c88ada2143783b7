// Multigrid for separable equations. Every level is a grid, and needs only a few values for each axis.
#include <deque>
#include <numeric>

#include "solver/elliptic/direct_solve.hpp"
#include "solver/elliptic/multigrid.hpp"
#include "solver/elliptic/separable_level.hpp"

namespace halocline::elliptic {
namespace {

double extent_of(const SeparableTerms::Axis& axis) {
  return std::accumulate(axis.volumes.begin(), axis.volumes.end(), 0.0);
}

double volume_of(const Axes& axes) { return extent_of(axes[0]) * extent_of(axes[1]) * extent_of(axes[2]); }

/// The stiffness is the conductance across the domain, along the axis on which that is least.
RegionTerms totals_of(const SeparableTerms& terms, const Grid& grid) {
  const double volume = volume_of(terms.axes);
  RegionTerms totals{terms.sink * volume, terms.capacity * volume};
  for (int axis = 0; axis < axis_count; ++axis) {
    const std::vector<double>& faces = terms.axes[axis].faces;
    const double section = volume / extent_of(terms.axes[axis]);
    if (grid.walled[axis]) totals.sink += section * (faces.front() + faces.back());
    if (grid.cells[axis] == 1) continue;
    const double across = section / std::accumulate(faces.begin() + 1, faces.end() - 1, 0.0,
                                                    [](double sum, double face) { return sum + 1 / face; });
    totals.stiffness = totals.stiffness > 0 ? std::min(totals.stiffness, across) : across;
  }
  return totals;
}

class SeparableMultigrid final : public Multigrid {
 public:
  enum class Use { preconditioner, cycles_alone };

  SeparableMultigrid(Workspace& workspace, const GridLevel& finest, const ExactResidual& residual,
                     const SeparableTerms& terms, Use use)
      : workspace_(workspace),
        use_(use),
        finest_(finest),
        residual_(residual),
        terms_(terms),
        totals_(totals_of(terms, finest.shape.grid())),
        unit_(unit_for(greatest_diagonal(terms))),
        exact_axes_(workspace.backend, finest.shape, terms.axes, 1),
        finest_axes_(workspace.backend, finest.shape, terms.axes, unit_) {
    const GridLevel* finer = &finest;
    while (!direct_ && !finer->shape.owned().empty() && finer->shape.grid().cell_count() > 1) {
      const LevelShape shape = finer->shape.coarser();
      const bool is_direct = use == Use::cycles_alone &&
                             DirectSolve::suits(shape.grid().cells, finest.shape.grid().cell_count());
      finer = &levels_
                   .emplace_back(workspace, is_direct ? finer->shape.gathered_coarser() : shape, *finer,
                                 levels_.empty() ? terms.axes : levels_.back().axes, unit_)
                   .grid;
      if (is_direct && !finer->shape.owned().empty())
        direct_.emplace(workspace.backend, *finer, levels_.back().axes, unit_);
    }
  }

  ExactForm exact_form() const override { return exact(); }
  double unit() const override { return unit_; }
  double assumed_least_eigenvalue() const override { return 0.5; }
  bool has_closed_regions() const override { return totals_.sink == 0; }
  bool may_have_weak_regions() const override { return totals_.is_weak(shift_); }
  void set_shift(double shift) override { shift_ = shift; }

  Cycle make_cycle(CycleKind /*kind*/) override {
    Cycle cycle(*workspace_.kernels);
    add_visit(cycle, finest_, finest_axes_, 0);
    return cycle;
  }

  void update_regions(const RegionUpdate& update) override {
    const Cells cells = finest_.cells_of(finest_.shape.owned());
    const double greatest = workspace_.greatest_magnitude(cells, static_cast<double*>(residual_.field.data));
    if (!std::isfinite(greatest)) return;  // The next iteration reports it.
    const FixedPointSum sum = workspace_.communicator.merge(
        workspace_.backend.fields().sum(residual_.field, finest_.shape.owned(), 2 * greatest));
    const double value = totals_.value(update.rule, sum.total(), shift_);
    workspace_.kernels->run(RegionAddition<ExactSeparable, OneRegion>{
        cells, exact(), {value}, update.factor, update.times_capacity, update.target});
  }

 private:
  ExactSeparable exact() const {
    return {exact_axes_.across(), exact_axes_.planes(), terms_.sink, terms_.capacity};
  }

  void add_visit(Cycle& cycle, const GridLevel& level, const DeviceAxes<float>& axes, std::size_t next) {
    if (level.shape.owned().empty()) return;
    if (next == levels_.size() && direct_) return direct_->add_to(cycle);
    const double sink = std::abs(terms_.sink) + shift_ * terms_.capacity;
    SeparableForm form{axes.across(), axes.planes(), static_cast<float>(sink / unit_), axes.are_uniform()};
    if (next == levels_.size()) {
      // One full sweep from zero solves for a single cell.
      const double total = totals_.sink + (sink - terms_.sink) * volume_of(terms_.axes);
      form.sink +=
          static_cast<float>((totals_.smoothing_sink(total) - total) / volume_of(terms_.axes) / unit_);
      return cycle.add(Sweep<SeparableForm>{level.cells_of(level.shape.owned()), form, level.load.data(),
                                            level.smoothed.data(), level.result.data(), 1});
    }
    const SeparableLevel& coarse = levels_[next];
    const SweepChoice sweeps =
        use_ == Use::cycles_alone ? coarse.sweeps_for_least_residual(level) : SweepChoice{};
    cycle.add(level.smoothing_down<SeparableForm, CellParents>(form, sweeps.down));
    coarse.add_correction(workspace_, cycle, level,
                          [&] { add_visit(cycle, coarse.grid, coarse.on_device, next + 1); });
    cycle.add(level.smoothing_up(form, coarse.families.parents(), coarse.grid.result.data(), sweeps.up));
  }

  Workspace& workspace_;
  Use use_;
  const GridLevel& finest_;
  ExactResidual residual_;
  SeparableTerms terms_;
  RegionTerms totals_;
  double unit_;
  double shift_ = 0;
  DeviceAxes<double> exact_axes_;
  DeviceAxes<float> finest_axes_;
  std::deque<SeparableLevel> levels_;  ///< The coarser ones.
  std::optional<DirectSolve> direct_;
};

}  // namespace

std::unique_ptr<Multigrid> Multigrid::of(Workspace& workspace, const GridLevel& finest,
                                         const ExactResidual& residual, const SeparableTerms& terms) {
  return workspace.communicator.together([&] {
    return std::make_unique<SeparableMultigrid>(workspace, finest, residual, terms,
                                                SeparableMultigrid::Use::preconditioner);
  });
}

std::unique_ptr<Multigrid> Multigrid::for_cycles_alone(Workspace& workspace, const GridLevel& finest,
                                                       const SeparableTerms& terms) {
  return workspace.communicator.together([&] {
    return std::make_unique<SeparableMultigrid>(workspace, finest, ExactResidual{}, terms,
                                                SeparableMultigrid::Use::cycles_alone);
  });
}

}  // namespace halocline::elliptic
