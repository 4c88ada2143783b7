// The operations that take a velocity's divergence to the pressure solver, and its potential back. Each
// visits owned cells.
#pragma once

#include "kernels/flow/maxima.hpp"

namespace halocline::flow {

/// The pressure solver's arrays, which have a layout of their own.
struct SolverArrays {
  CellLayout layout;
  Coordinates shift;  ///< From a cell's position in the flow's arrays to that in these.
  float* load;
  const float* result;
  double load_factor;    ///< The load is the divergence times this.
  double result_factor;  ///< The potential, whose gradient has that divergence, is the result times this.

  /// Both layouts have the same steps along x, and taking those of the flow lets a loop on the CPU vectorise.
  HALOCLINE_HOST_DEVICE Site site_of(const Site& in_flow) const {
    Site site =
        layout.site({in_flow.cell[0] + shift[0], in_flow.cell[1] + shift[1], in_flow.cell[2] + shift[2]});
    site.down[0] = in_flow.down[0];
    site.up[0] = in_flow.up[0];
    return site;
  }

  template <class Real>
  HALOCLINE_HOST_DEVICE void set_load(const Site& in_flow, Real divergence) const {
    load[site_of(in_flow).offset] = static_cast<float>(static_cast<Real>(load_factor) * divergence);
  }
};

template <bool AmongBodies>
HALOCLINE_HOST_DEVICE Blockage blockage_at(const StaggeredGrid& grid, const Site& site) {
  return AmongBodies ? grid.blockages.cells[site.offset] : Blockage();
}

/// It is zero in a body's cells, if it knows of them.
template <bool AmongBodies = false>
struct Divergence {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  SolverArrays solver;
  Components velocity;

  template <class Form>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const auto divergence = CellFlow<Form>::of(velocity, site).divergence(grid, site);
    solver.set_load(site, blockage_at<AmongBodies>(grid, site).is_solid() ? 0 : divergence);
  }
};

/// Takes the potential's gradient from a velocity, and adds a uniform one. The potential is zero at an open
/// end. `AmongBodies`, closed faces stay as they are, and nothing may be added.
///
/// If it `Checks`, it also notes the maxima of the result, and makes its divergence the next load. The target
/// must then not be the source.
template <bool Checks, bool AmongBodies = false>
struct Projection {
  static constexpr OperationTraits traits{.knows_walls = true, .notes_maxima = Checks};

  Cells cells;
  StaggeredGrid grid;
  SolverArrays solver;
  WallTables walls;
  Components source;
  Components target;
  std::array<double, axis_count> added;

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& maxima) const {
    const Site in_solver = solver.site_of(site);
    const auto ends_at_wall = [&](int axis) HALOCLINE_INLINE_LAMBDA {
      return Form::at_walls && grid.touches_wall(axis, upper_side, site.cell[axis]);
    };
    const Blockage blockage = blockage_at<AmongBodies>(grid, site);
    CellFlow<Form> cell;
    Real change = 0;
    for_each_axis<Form>([&](auto along) HALOCLINE_INLINE_LAMBDA {
      constexpr int axis = decltype(along)::value;
      const Real* const own = source[axis].template in<Form>() + site.offset;
      const Real taken = gradient<Form, axis, lower_side>(site, in_solver, blockage);
      change = std::abs(taken) > change ? std::abs(taken) : change;
      cell.lower[axis] = own[0] + (static_cast<Real>(added[axis]) - taken);
      if (Checks || ends_at_wall(axis))
        cell.upper[axis] = own[site.up[axis]] + (static_cast<Real>(added[axis]) -
                                                 gradient<Form, axis, upper_side>(site, in_solver, blockage));
    });
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      Real* const own = target[axis].template in<Form>() + site.offset;
      own[0] = cell.lower[axis];
      if (ends_at_wall(axis)) own[site.up[axis]] = cell.upper[axis];
    });
    if constexpr (Checks) {
      cell.clear_if(blockage.is_solid());
      solver.set_load(site, cell.divergence(grid, site));
      cell.note_in(maxima, grid, site);
      maxima.of[Maxima::change].add(change);
    }
  }

  /// On one of a cell's faces. The two cells that share a face get the same bits for it.
  template <class Form, int Axis, int Side, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real gradient(const Site& site, const Site& in_solver, Blockage blockage) const {
    const bool is_wall = Form::at_walls && grid.touches_wall(Axis, Side, site.cell[Axis]);
    if (is_wall && walls[Axis][Side].template at<Form>(site.cell).kind != FlowWallKind::open) return 0;
    const float* const own = solver.result + in_solver.offset;
    const Real inside = own[0];
    const Real outside = is_wall ? 0 : own[(Side == lower_side ? in_solver.down : in_solver.up)[Axis]];
    const Real inverse_distance =
        grid.axes[Axis].inverse_distance.template in<Form>()[site.cell[Axis] + Side];
    const Real slope = (Side == lower_side ? inside - outside : outside - inside) *
                       (static_cast<Real>(solver.result_factor) * inverse_distance);
    return blockage.is_closed(Axis, Side) ? 0 : slope;
  }
};

/// Adds multiples of the solver's result and of its load to a pressure. A load that has no weight is not
/// read. It may visit one layer of ghost cells too.
struct PressureUpdate {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  SolverArrays solver;
  Values source;
  Values target;
  double result_weight;
  double load_weight;

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const Index offset = solver.site_of(site).offset;
    const Real load = (load_weight != 0 ? solver.load : solver.result)[offset];
    const Real change = std::fma(static_cast<Real>(result_weight), Real{solver.result[offset]},
                                 static_cast<Real>(load_weight) * load);
    target.in<Form>()[site.offset] = source.in<Form>()[site.offset] + change;
  }
};

}  // namespace halocline::flow
