// Multigrid for separable equations. Every level is a grid, and needs only a few values for each axis.
#include <deque>
#include <numeric>

#include "solver/elliptic/direct_solve.hpp"
#include "solver/elliptic/multigrid.hpp"
#include "solver/elliptic/sweep_choice.hpp"

namespace halocline::elliptic {
namespace {

using Axes = std::array<SeparableTerms::Axis, axis_count>;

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

/// The terms of a level's stored positions along an axis.
template <class Real>
std::vector<PlaneTerms<Real>> terms_along(const LevelShape& shape, int axis, const SeparableTerms::Axis& own,
                                          double unit) {
  std::vector<PlaneTerms<Real>> terms;
  for (Index position = shape.stored().lower[axis]; position < shape.stored().upper[axis]; ++position) {
    const Index cell = shape.grid().image(axis, position);
    std::array<double, side_count> links{};
    double sink = 0;
    for (const int side : {lower_side, upper_side}) {
      const bool is_wall = shape.grid().walled[axis] && cell == shape.grid().next_to_wall(axis, side);
      (is_wall ? sink : links[side]) += own.faces[cell + side] / own.volumes[cell] / unit;
    }
    terms.push_back({static_cast<Real>(links[lower_side]), static_cast<Real>(links[upper_side]),
                     static_cast<Real>(sink), static_cast<Real>(own.volumes[cell])});
  }
  return terms;
}

/// Those of all axes, on the device.
template <class Real>
class DeviceAxes {
 public:
  DeviceAxes(Backend& backend, const LevelShape& shape, const Axes& axes, double unit) {
    for (int axis = 0; axis < axis_count; ++axis) {
      const std::vector<Terms> terms = terms_along<Real>(shape, axis, axes[axis], unit);
      are_uniform_ &= std::ranges::all_of(terms, [&](const Terms& one) {
        return one.lower == terms[0].lower && one.upper == terms[0].upper && one.sink == terms[0].sink;
      });
      if (axis == 2) {
        planes_ = DeviceArray<Terms>::copy_of(backend, terms);
      } else {
        copy_across(backend, axis, terms);
      }
    }
  }

  const std::array<AxisTerms<Real>, 2>& across() const { return across_; }
  const PlaneTerms<Real>* planes() const { return planes_.data(); }
  bool are_uniform() const { return are_uniform_; }

 private:
  using Terms = PlaneTerms<Real>;

  void copy_across(Backend& backend, int axis, const std::vector<Terms>& terms) {
    std::vector<Real> values;
    for (const auto member : {&Terms::lower, &Terms::upper, &Terms::sink, &Terms::volume})
      std::ranges::transform(terms, std::back_inserter(values), member);
    arrays_[axis] = DeviceArray<Real>::copy_of(backend, values);
    const Real* const first = arrays_[axis].data();
    across_[axis] = {first, first + terms.size(), first + 2 * terms.size(), first + 3 * terms.size()};
  }

  bool are_uniform_ = true;
  DeviceArray<Terms> planes_;
  std::array<DeviceArray<Real>, 2> arrays_;
  std::array<AxisTerms<Real>, 2> across_{};
};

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

struct SeparableLevel {
  SeparableLevel(Workspace& workspace, LevelShape shape, const GridLevel& finer, const Axes& finer_axes,
                 double unit)
      : grid(workspace, std::move(shape)),
        axes{coarser_axis(finer_axes[0], 0, finer.shape, grid.shape),
             coarser_axis(finer_axes[1], 1, finer.shape, grid.shape),
             coarser_axis(finer_axes[2], 2, finer.shape, grid.shape)},
        on_device(workspace.backend, grid.shape, axes, unit),
        families(workspace.backend, finer, grid.shape, grid.layout,
                 {finer_axes[0].volumes, finer_axes[1].volumes, finer_axes[2].volumes}),
        result_exchange(workspace.exchanges.add(grid.shape.routes_of_read_results(), Precision::float32)) {}

  GridLevel grid;
  Axes axes;
  DeviceAxes<float> on_device;
  CellFamilies families;
  BoxExchanges::Number result_exchange;
};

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
        use_ == Use::cycles_alone
            ? SweepChoice::for_least_residual(level.shape.grid().cells, coarse.grid.shape.grid().cells)
            : SweepChoice{};
    cycle.add(level.smoothing_down<SeparableForm, CellParents>(form, sweeps.down));
    cycle.add(MeanRestriction{coarse.grid.cells_of(coarse.grid.shape.restricted()),
                              coarse.families.children(), level.result.data(), coarse.grid.load.data()});
    add_exchange(cycle, coarse.grid.load_exchange, coarse.grid.view_of(coarse.grid.load.data()));
    add_visit(cycle, coarse.grid, coarse.on_device, next + 1);
    add_exchange(cycle, coarse.result_exchange, coarse.grid.view_of(coarse.grid.result.data()));
    cycle.add(level.smoothing_up(form, coarse.families.parents(), coarse.grid.result.data(), sweeps.up));
  }

  void add_exchange(Cycle& cycle, BoxExchanges::Number number, const FieldView& field) {
    if (workspace_.exchanges.moves_anything(number))
      cycle.add_exchange([this, number, field] { workspace_.exchanges.exchange(number, field); });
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
