// The levels of a cycle for separable equations.
#pragma once

#include "solver/elliptic/grid_level.hpp"
#include "solver/elliptic/sweep_choice.hpp"

namespace halocline::elliptic {

using Axes = std::array<SeparableTerms::Axis, axis_count>;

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

double greatest_diagonal(const SeparableTerms& terms);

/// A level below the finest.
struct SeparableLevel {
  SeparableLevel(Workspace& workspace, LevelShape shape, const GridLevel& finer, const Axes& finer_axes,
                 double unit);

  /// Adds the way from the finer level's residual to this one's result, of which `add_visit` adds the middle.
  void add_correction(Workspace& workspace, Cycle& cycle, const GridLevel& finer,
                      const std::function<void()>& add_visit) const;

  SweepChoice sweeps_for_least_residual(const GridLevel& finer) const {
    return SweepChoice::for_least_residual(finer.shape.grid().cells, grid.shape.grid().cells);
  }

  GridLevel grid;
  Axes axes;
  DeviceAxes<float> on_device;
  CellFamilies families;
  BoxExchanges::Number result_exchange;
};

}  // namespace halocline::elliptic
