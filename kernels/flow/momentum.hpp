// The momentum equation, by finite volumes around the faces (Harlow and Welch, 1965).
//
// What a flux carries is the plain mean of its two neighbours, and what carries it is weighted by the cells'
// widths. Advection then conserves the kinetic energy on any grid (Verstappen and Veldman, 2003).
#pragma once

#include "kernels/flow/maxima.hpp"

namespace halocline::flow {

/// A field with its own strides, which are zero along y or z if it does not vary there.
struct StridedValues {
  Values values;
  Index row_stride = 0;
  Index plane_stride = 0;

  template <class Form>
  HALOCLINE_HOST_DEVICE typename Form::Real& at(const Coordinates& cell) const {
    return values.in<Form>()[cell[0] + cell[1] * row_stride + cell[2] * plane_stride];
  }
};

/// The factors of the terms of one stage:
///
///     target = kept start + share (source - start) - advection div(source source) + viscosity lap source +
///     forcing (force - grad p)
struct MomentumFactors {
  double kept = 1;
  double share = 0;
  double advection = 0;
  double viscosity = 0;
  double forcing = 0;
};

/// One stage, for all components. Its cells include the positions of the upper walls' faces. The target may
/// be the start, but not the source, which needs one layer of ghost cells.
struct Momentum {
  static constexpr OperationTraits traits{.knows_walls = true};

  /// The fields that it reads at a site and its neighbours.
  struct Inputs {
    Components start;
    Components source;
    std::array<Values, 2> pressures;  ///< p is their mean.
    std::array<StridedValues, axis_count> forces;
  };

  Cells cells;
  StaggeredGrid grid;
  MomentumFactors factors;
  Inputs inputs;
  Components target;
  std::array<double, axis_count> uniform_force;  ///< It adds to the inputs' forces.
  WallTables walls;                              ///< At the time of the source.
  WallTables next_walls;  ///< These give the target its values on the faces of walls that are not open.
  /// For each wall and each of its parts that is open: the share of its momentum that fluid keeps as it
  /// enters there.
  std::array<std::array<const float*, side_count>, axis_count> entering_shares;

  template <class Form>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    store<Form>(new_values<Form>(inputs, grid, site), target, site);
  }

  /// Away from walls, the inputs and the grid may be copies with a layout of their own, to which the site
  /// then refers.
  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE std::array<Real, axis_count> new_values(const Inputs& read,
                                                                const StaggeredGrid& read_grid,
                                                                const Site& site) const {
    std::array<Real, axis_count> values{};
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const FaceSite<Form, decltype(axis)::value> face{read_grid, site};
      if (face.exists()) values[axis] = new_value(read, face);
    });
    return values;
  }

  template <class Form, class Real>
  HALOCLINE_HOST_DEVICE void store(const std::array<Real, axis_count>& values, const Components& vector,
                                   const Site& site) const {
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      if (FaceSite<Form, decltype(axis)::value>{grid, site}.exists())
        vector[axis].template in<Form>()[site.offset] = values[axis];
    });
  }

  template <class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real new_value(const Inputs& read, const FaceSite<Form, Axis>& face) const {
    const Site& site = face.site;
    if (face.is_on_wall(lower_side) || face.is_on_wall(upper_side)) {
      const FlowFace<Real>& given =
          next_walls[Axis][face.is_on_wall(lower_side) ? lower_side : upper_side].template at<Form>(
              site.cell);
      if (given.kind != FlowWallKind::open) return given.velocity[Axis];
    }
    const Real own = read.source[Axis].template in<Form>()[site.offset];
    const Real force =
        read.forces[Axis].template at<Form>(site.cell) + static_cast<Real>(uniform_force[Axis]);
    Real change = static_cast<Real>(factors.forcing) * force;
    for_each_axis<Form>([&](auto across) HALOCLINE_INLINE_LAMBDA {
      constexpr int other = decltype(across)::value;
      const AxisMetrics& metrics = face.grid.axes[other];
      if constexpr (other == Axis) {
        const Real pushed = static_cast<Real>(factors.forcing) *
                            (pressure<lower_side>(read, face) - pressure<upper_side>(read, face));
        const Real gained = flux_along<lower_side>(read, face, own) - flux_along<upper_side>(read, face, own);
        change = std::fma(gained + pushed, metrics.inverse_distance.in<Form>()[site.cell[other]], change);
      } else {
        const Real gained =
            flux_across<other, lower_side>(read, face, own) - flux_across<other, upper_side>(read, face, own);
        change = std::fma(gained, metrics.inverse_width.in<Form>()[site.cell[other]], change);
      }
    });
    const Real first = read.start[Axis].template in<Form>()[site.offset];
    return std::fma(static_cast<Real>(factors.kept), first,
                    std::fma(static_cast<Real>(factors.share), own - first, change));
  }

  /// The flux from one value to the next along an axis.
  template <class Real>
  HALOCLINE_HOST_DEVICE Real flux(Real carrier, Real lower, Real upper, Real inverse_distance) const {
    return std::fma(static_cast<Real>(factors.advection / 2) * carrier, lower + upper,
                    static_cast<Real>(factors.viscosity) * inverse_distance * (lower - upper));
  }

  /// What passes an open face. It has no viscous stress.
  template <int Side, class Real>
  HALOCLINE_HOST_DEVICE Real open_flux(int axis, const FlowFace<Real>& open, Real carrier,
                                       Real inside) const {
    const Real share = outward(Side) * carrier < 0 ? entering_shares[axis][Side][open.part] : 1;
    return static_cast<Real>(factors.advection) * carrier * (share * inside);
  }

  /// In the cell on one side of a face, or at an open end.
  template <int Side, class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real pressure(const Inputs& read, const FaceSite<Form, Axis>& face) const {
    if (face.is_on_wall(Side)) return walls[Axis][Side].template at<Form>(face.site.cell).pressure;
    const Index offset = face.site.offset + (Side == lower_side ? face.site.down[Axis] : 0);
    return (read.pressures[0].in<Form>()[offset] + read.pressures[1].in<Form>()[offset]) / 2;
  }

  /// Through the centre of the cell on one side of a face.
  template <int Side, class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real flux_along(const Inputs& read, const FaceSite<Form, Axis>& face,
                                        Real own) const {
    const Site& site = face.site;
    if (face.is_on_wall(Side))
      return open_flux<Side>(Axis, walls[Axis][Side].template at<Form>(site.cell), own, own);
    const Real next =
        read.source[Axis].template in<Form>()[site.offset + (Side == lower_side ? site.down : site.up)[Axis]];
    const Real inverse_width =
        face.grid.axes[Axis].inverse_width.template in<Form>()[face.position() + Side - 1];
    return flux((own + next) / 2, Side == lower_side ? next : own, Side == lower_side ? own : next,
                inverse_width);
  }

  /// Through the edge on one side of a face, along another axis.
  template <int Across, int Side, class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real flux_across(const Inputs& read, const FaceSite<Form, Axis>& face,
                                         Real own) const {
    const Site& site = face.site;
    const Real* const carriers =
        read.source[Across].template in<Form>() + site.offset + (Side == lower_side ? 0 : site.up[Across]);
    const Real inverse_distance =
        face.grid.axes[Across].inverse_distance.template in<Form>()[site.cell[Across] + Side];
    if (face.is_beside_wall(Across, Side)) {
      return face.mean_along(walls[Across][Side], cells.layout,
                             [&](const FlowFace<Real>& wall, Index to_cell) HALOCLINE_INLINE_LAMBDA {
                               return wall_flux<Axis, Side>(Across, wall, carriers[to_cell], own,
                                                            inverse_distance);
                             });
    }
    const Real carrier = face.mean(carriers[face.to_cell_below()], carriers[face.to_cell_above()]);
    const Real next =
        read.source[Axis]
            .template in<Form>()[site.offset + (Side == lower_side ? site.down : site.up)[Across]];
    return flux(carrier, Side == lower_side ? next : own, Side == lower_side ? own : next, inverse_distance);
  }

  /// Of a component along a wall. Fluid that enters has the wall's velocity, and fluid that leaves has its
  /// own.
  template <int Axis, int Side, class Real>
  HALOCLINE_HOST_DEVICE Real wall_flux(int across, const FlowFace<Real>& wall, Real carrier, Real inside,
                                       Real inverse_distance) const {
    if (wall.kind == FlowWallKind::slip) return 0;
    if (wall.kind == FlowWallKind::open) return open_flux<Side>(across, wall, carrier, inside);
    const Real given = wall.velocity[Axis];
    const Real shear =
        static_cast<Real>(factors.viscosity) * inverse_distance * (outward(Side) * (inside - given));
    return std::fma(static_cast<Real>(factors.advection) * carrier,
                    outward(Side) * carrier < 0 ? given : inside, shear);
  }
};

}  // namespace halocline::flow
