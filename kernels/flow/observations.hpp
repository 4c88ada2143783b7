// The operations that read a velocity for the history, the snapshots and a carried field.
#pragma once

#include "kernels/flow/momentum.hpp"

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
    const CellFlow<Form> cell = CellFlow<Form>::of(velocity, site);
    cell.note_in(maxima, grid, site);
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      maxima.of[Maxima::change].add(cell.lower[axis] - earlier[axis].template in<Form>()[site.offset]);
    });
  }
};

/// Gives the velocity at the cells' centres.
struct Centring {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  Components source;
  Components target;

  template <class Form>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const CellFlow<Form> cell = CellFlow<Form>::of(source, site);
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      target[axis].template in<Form>()[site.offset] = (cell.lower[axis] + cell.upper[axis]) / 2;
    });
  }
};

/// values = factor (values - origin) + offset.
struct Rescaling {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  Values values;
  double origin;
  double factor;
  double offset;

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    Real& value = values.in<Form>()[site.offset];
    value = static_cast<Real>(std::fma(factor, value - origin, offset));
  }
};

/// Gives a carried field its coefficients of the flow: the mean of two velocities, times each face's relative
/// area and a factor.
struct Carrying {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  std::array<Components, 2> velocities;
  std::array<double, axis_count> factors;
  std::array<StridedValues, axis_count> targets;
  Coordinates shift;  ///< From a cell's position in the flow's arrays to that in the targets.

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const auto volume = [&](int axis)
                            HALOCLINE_INLINE_LAMBDA { return grid.axes[axis].cell_volume[site.cell[axis]]; };
    const Coordinates cell{site.cell[0] + shift[0], site.cell[1] + shift[1], site.cell[2] + shift[2]};
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const double area = volume((axis + 1) % axis_count) * volume((axis + 2) % axis_count);
      const Real sum = velocities[0][axis].template in<Form>()[site.offset] +
                       velocities[1][axis].template in<Form>()[site.offset];
      targets[axis].template at<Form>(cell) = static_cast<Real>(factors[axis] * area) * (sum / 2);
    });
  }
};

// The rest are measurements, each of which gives a Sample for a cell. Volumes are relative to the mean
// cell's.

/// A field's values times their volumes.
struct VolumeSum {
  Cells cells;
  Values values;
  std::array<const double*, axis_count> volumes;

  template <class Form>
  HALOCLINE_HOST_DEVICE Sample sample(const Site& site) const {
    return {values.in<Form>()[site.offset] *
            (volumes[0][site.cell[0]] * (volumes[1][site.cell[1]] * volumes[2][site.cell[2]]))};
  }
};

/// The squares of the velocity and of its gradient, times their volumes. The gradients are those of the
/// viscous fluxes. Its cells include the positions of the upper walls' faces.
struct Squares {
  Cells cells;
  StaggeredGrid grid;
  WallTables walls;
  Components velocity;

  template <class Form>
  HALOCLINE_HOST_DEVICE Sample sample(const Site& site) const {
    Sample sums;
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const FaceSite<Form, decltype(axis)::value> face{grid, site};
      if (face.exists()) add_face(face, sums);
    });
    return sums;
  }

  template <class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void add_face(const FaceSite<Form, Axis>& face, Sample& sums) const {
    const Site& site = face.site;
    const Real* const own = velocity[Axis].template in<Form>() + site.offset;
    const auto cell_volume = [&](int axis) HALOCLINE_INLINE_LAMBDA {
      return grid.axes[axis].cell_volume[site.cell[axis]];
    };
    const double area = cell_volume((Axis + 1) % axis_count) * cell_volume((Axis + 2) % axis_count);
    const double length = grid.axes[Axis].face_volume[face.position()];
    sums.first += square(own[0]) * area * length;
    for_each_axis<Form>([&](auto across) HALOCLINE_INLINE_LAMBDA {
      constexpr int other = decltype(across)::value;
      if constexpr (other != Axis) {
        const double shear =
            shear_squared<other, lower_side>(face, own) + shear_squared<other, upper_side>(face, own);
        sums.second += shear * length * cell_volume(axis_count - Axis - other);
      } else if (!face.is_on_wall(upper_side)) {
        const Real inverse_width = grid.axes[Axis].inverse_width.template in<Form>()[face.position()];
        sums.second += square((own[site.up[Axis]] - own[0]) * inverse_width) * area * cell_volume(Axis);
      }
    });
  }

  /// Times its factor of the volume. Away from walls, the upper side is left to the next face.
  template <int Across, int Side, class Form, int Axis, class Real>
  HALOCLINE_HOST_DEVICE double shear_squared(const FaceSite<Form, Axis>& face, const Real* own) const {
    const int position = face.site.cell[Across] + Side;
    const double weight = square(grid.axes[Across].inverse_distance.template in<Form>()[position]) *
                          grid.axes[Across].face_volume[position];
    if (!face.is_beside_wall(Across, Side))
      return Side == lower_side ? weight * square(own[0] - own[face.site.down[Across]]) : 0;
    return weight *
           face.mean_along(walls[Across][Side], cells.layout,
                           [&](const FlowFace<Real>& wall, Index /*to_cell*/) HALOCLINE_INLINE_LAMBDA {
                             const Real slip =
                                 wall.kind == FlowWallKind::velocity ? own[0] - wall.velocity[Axis] : 0;
                             return slip * slip;
                           });
  }

  HALOCLINE_HOST_DEVICE static double square(double value) { return value * value; }
};

}  // namespace halocline::flow
