// The operations that read a velocity for its maxima, the snapshots and a carried field.
#pragma once

#include "kernels/fields/void_value.hpp"
#include "kernels/flow/maxima.hpp"

namespace halocline::flow {

/// Notes the maxima of a velocity, and its change from another.
struct Survey {
  static constexpr OperationTraits traits{.knows_walls = true, .notes_maxima = true};

  Cells cells;
  StaggeredGrid grid;
  Components velocity;
  Components earlier;

  template <class Form>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& maxima) const {
    if (grid.blockages[site.offset].is_solid()) return;
    const CellFlow<Form> cell = CellFlow<Form>::of(velocity, site);
    cell.note_in(maxima, grid, site);
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      maxima.of[Maxima::change].add(cell.lower[axis] - earlier[axis].template in<Form>()[site.offset]);
    });
  }
};

/// Gives the velocity at the cells' centres. It is zero in a body, unless that is a void.
struct Centring {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  Components source;
  Components target;

  template <class Form>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const Blockage blockage = grid.blockages[site.offset];
    CellFlow<Form> cell = CellFlow<Form>::of(source, site);
    cell.clear_if(blockage.is_solid());
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      target[axis].template in<Form>()[site.offset] =
          blockage.is_void() ? void_value<typename Form::Real> : (cell.lower[axis] + cell.upper[axis]) / 2;
    });
  }
};

/// offset + slope . position, at the centres of the cells.
struct Incline {
  double offset = 0;
  std::array<double, axis_count> slope{};

  HALOCLINE_HOST_DEVICE double at(const StaggeredGrid& grid, const Coordinates& cell) const {
    const auto along = [&](int axis) HALOCLINE_INLINE_LAMBDA {
      return slope[axis] * grid.axes[axis].centre[cell[axis]];
    };
    return offset + (along(0) + along(1) + along(2));
  }
};

/// values = factor (values + added) + offset. The cells of bodies become voids.
struct Rescaling {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  Values values;
  Incline added;
  double factor;
  double offset;

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    Real& value = values.in<Form>()[site.offset];
    value = grid.blockages[site.offset].is_solid()
                ? void_value<Real>
                : static_cast<Real>(std::fma(factor, value + added.at(grid, site.cell), offset));
  }
};

/// Gives a carried field its coefficients of the flow: the mean of two velocities, times each face's relative
/// area and a factor.
struct Carrying {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  std::array<Components, 2> velocities;
  Components bypass;  ///< It is taken from their mean, if it has data.
  std::array<double, axis_count> factors;
  std::array<StridedValues, axis_count> targets;
  Coordinates shift;  ///< From a cell's position in the flow's arrays to that in the targets.

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const Coordinates cell{site.cell[0] + shift[0], site.cell[1] + shift[1], site.cell[2] + shift[2]};
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const double area = grid.relative_area(axis, site.cell);
      const Real sum = velocities[0][axis].template in<Form>()[site.offset] +
                       velocities[1][axis].template in<Form>()[site.offset];
      const Real bypassing = bypass[axis].data != nullptr ? bypass[axis].template in<Form>()[site.offset] : 0;
      targets[axis].template at<Form>(cell) = static_cast<Real>(factors[axis] * area) * (sum / 2 - bypassing);
    });
  }
};

}  // namespace halocline::flow
