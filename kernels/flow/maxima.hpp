#pragma once

#include "kernels/cells/tally.hpp"
#include "kernels/flow/staggered_grid.hpp"

namespace halocline::flow {

/// The greatest values that some operations have seen in their cells.
struct Maxima {
  enum Kind {
    divergence,     ///< Times the cell's least width.
    speed,          ///< Of any one component.
    courant_rate,   ///< The Courant number for a unit of time, summed over the axes.
    carrying_rate,  ///< One over the longest step in which a carried field gets no new extrema.
    change,         ///< Of a component.
    kind_count
  };

  std::array<GreatestMagnitude, kind_count> of{};

  double operator[](Kind kind) const { return of[kind].value(); }
  bool are_finite() const {
    return std::isfinite((*this)[divergence] + (*this)[speed] + (*this)[carrying_rate]);
  }

  HALOCLINE_HOST_DEVICE void merge(const Maxima& other) {
    for (int kind = 0; kind < kind_count; ++kind) of[kind].merge(other.of[kind]);
  }
};

/// The velocities through the faces of one cell.
template <class Form>
struct CellFlow {
  using Real = typename Form::Real;

  std::array<Real, axis_count> lower{};
  std::array<Real, axis_count> upper{};

  HALOCLINE_HOST_DEVICE static CellFlow of(const Components& velocity, const Site& site) {
    CellFlow cell;
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const Real* const own = velocity[axis].template in<Form>() + site.offset;
      cell.lower[axis] = own[0];
      cell.upper[axis] = own[site.up[axis]];
    });
    return cell;
  }

  HALOCLINE_HOST_DEVICE void clear_if(bool condition) {
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      lower[axis] = condition ? 0 : lower[axis];
      upper[axis] = condition ? 0 : upper[axis];
    });
  }

  HALOCLINE_HOST_DEVICE Real divergence(const StaggeredGrid& grid, const Site& site) const {
    Real sum = 0;
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      sum = std::fma(upper[axis] - lower[axis],
                     grid.axes[axis].inverse_width.template in<Form>()[site.cell[axis]], sum);
    });
    return sum;
  }

  /// Beside a wall, the limiter of a carried field takes its difference to a ghost, which may be twice as
  /// large. So the face opposite a wall counts twice in the carrying rate.
  HALOCLINE_HOST_DEVICE void note_in(Maxima& maxima, const StaggeredGrid& grid, const Site& site) const {
    Real least_width = grid.axes[0].width.in<Form>()[site.cell[0]];
    Real courant_rate = 0;
    Real carrying_rate = 0;
    Real speed = 0;
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const int position = site.cell[axis];
      const Real width = grid.axes[axis].width.template in<Form>()[position];
      const Real inverse_width = grid.axes[axis].inverse_width.template in<Form>()[position];
      const Real below = std::abs(lower[axis]);
      const Real above = std::abs(upper[axis]);
      const Real faster = below > above ? below : above;
      Real passing = below + above;
      if (Form::at_walls && grid.touches_wall(axis, lower_side, position)) passing += above;
      if (Form::at_walls && grid.touches_wall(axis, upper_side, position)) passing += below;
      least_width = width < least_width ? width : least_width;
      speed = faster > speed ? faster : speed;
      courant_rate = std::fma(faster, inverse_width, courant_rate);
      carrying_rate = std::fma(passing, inverse_width, carrying_rate);
    });
    maxima.of[Maxima::divergence].add(divergence(grid, site) * least_width);
    maxima.of[Maxima::speed].add(speed);
    maxima.of[Maxima::courant_rate].add(courant_rate);
    maxima.of[Maxima::carrying_rate].add(carrying_rate);
  }
};

/// What the back ends need to know of an operation. It has `cells` and a `grid`, and is called once for each
/// cell, in any order, as `apply<Form>(site, maxima)`.
struct OperationTraits {
  bool knows_walls = false;  ///< Otherwise Form::at_walls makes no difference.
  bool notes_maxima = false;
};

}  // namespace halocline::flow
