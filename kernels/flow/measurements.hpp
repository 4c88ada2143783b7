// The measurements of a flow, each of which gives a Sample for a cell. Volumes are relative to the mean
// cell's.
#pragma once

#include "kernels/flow/observations.hpp"
#include "kernels/flow/obstruction.hpp"

namespace halocline::flow {

/// A field's values in the fluid, times their volumes.
struct VolumeSum {
  Cells cells;
  StaggeredGrid grid;
  Values values;
  Incline added;
  std::array<const double*, axis_count> volumes{};
  AxisSet is_on_faces{};

  template <class Form>
  HALOCLINE_HOST_DEVICE Sample sample(const Site& site) const {
    const Blockage blockage = grid.blockages[site.offset];
    const auto is_closed = [&](int axis) HALOCLINE_INLINE_LAMBDA {
      return is_on_faces[axis] && blockage.is_closed(axis);
    };
    if (blockage.is_solid() || is_closed(0) || is_closed(1) || is_closed(2)) return {};
    return {(values.in<Form>()[site.offset] + added.at(grid, site.cell)) *
            (volumes[0][site.cell[0]] * (volumes[1][site.cell[1]] * volumes[2][site.cell[2]]))};
  }
};

/// The volumes that enter and that leave through the faces of a wall in a unit of time, over the mean area of
/// a face. Its cells are those faces.
struct WallFlows {
  Cells cells;
  StaggeredGrid grid;
  WallTable wall;
  int axis;
  int side;
  bool takes_all_parts;
  int part;  ///< The only one that it takes otherwise.
  Values velocity;

  template <class Form>
  HALOCLINE_HOST_DEVICE Sample sample(const Site& site) const {
    if (grid.blockages[site.offset].is_closed(axis) ||
        (!takes_all_parts && wall.at<Form>(site.cell).part != part))
      return {};
    const double inflow =
        -outward(side) * grid.relative_area(axis, site.cell) * velocity.in<Form>()[site.offset];
    return inflow > 0 ? Sample{.first = inflow} : Sample{.second = -inflow};
  }
};

/// The squares of the velocity and of its gradient, times their volumes. The gradients are those of the
/// viscous fluxes. If a surface slides, twice the strain's square takes their place, since a mere rotation
/// dissipates nothing. Its cells include the positions of the upper walls' faces.
struct Squares {
  Cells cells;
  StaggeredGrid grid;
  WallTables walls;
  SurfaceTables surfaces;
  Components velocity;

  constexpr bool takes_strain() const { return surfaces.pulls.data != nullptr; }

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
    const double area = grid.relative_area(Axis, site.cell);
    const double length = grid.axes[Axis].face_volume[face.position()];
    const Blockage blockage = grid.blockages[site.offset];
    if (!blockage.is_closed(Axis)) {
      sums.first += square(own[0]) * area * length;
      sums.second += squares_at_surfaces<Form>(site, Axis, own[0]) * area * length;
    }
    for_each_axis<Form>([&](auto across) HALOCLINE_INLINE_LAMBDA {
      constexpr int other = decltype(across)::value;
      if constexpr (other != Axis) {
        const double shear =
            shear_squared<other, lower_side>(face, own) + shear_squared<other, upper_side>(face, own);
        sums.second += shear * length * cell_volume(axis_count - Axis - other);
      } else if (!face.is_on_wall(upper_side) && !blockage.is_solid()) {
        const Real inverse_width = grid.axes[Axis].inverse_width.template in<Form>()[face.position()];
        sums.second += square((own[site.up[Axis]] - own[0]) * inverse_width) * area * cell_volume(Axis) *
                       (takes_strain() ? 2 : 1);
      }
    });
  }

  /// What a face's surface links add. Their drags weigh its difference from the bodies' velocity.
  template <class Form, class Real>
  HALOCLINE_HOST_DEVICE double squares_at_surfaces(const Site& site, int axis, Real own) const {
    if (!grid.blockages.exist()) return 0;
    const std::uint32_t entry = surfaces.entries[site.offset];
    const double drag = surfaces.drag<Form>(entry, axis);
    return drag != 0 ? square(surfaces.friction<Form>(entry, axis, own)) / drag : 0;
  }

  /// The square of the shear on one side of a face, times that axis's factor of the volume. Away from walls,
  /// the next face counts the upper side.
  template <int Across, int Side, class Form, int Axis, class Real>
  HALOCLINE_HOST_DEVICE double shear_squared(const FaceSite<Form, Axis>& face, const Real* own) const {
    const int position = face.site.cell[Across] + Side;
    const double weight = square(grid.axes[Across].inverse_distance.template in<Form>()[position]) *
                          grid.axes[Across].face_volume[position];
    const auto is_closed = [&](Index step) HALOCLINE_INLINE_LAMBDA {
      return grid.blockages[face.site.offset + step].is_closed(Axis);
    };
    if (!face.is_beside_wall(Across, Side)) {
      const Index down = face.site.down[Across];
      if (Side == upper_side || (is_closed(0) && is_closed(down))) return 0;
      const double step = own[0] - own[down];
      return weight * (step * (step + transposed_step<Across>(face)));
    }
    if (is_closed(0)) return 0;
    return weight *
           face.mean_along(walls[Across][Side], cells.layout,
                           [&](const FlowFace<Real>& wall, Index /*to_cell*/) HALOCLINE_INLINE_LAMBDA {
                             const Real slip =
                                 wall.kind == FlowWallKind::velocity ? own[0] - wall.velocity[Axis] : 0;
                             return slip * slip;
                           });
  }

  /// The other component's change along a face's normal, over the distance across the face's lower edge.
  template <int Across, class Form, int Axis>
  HALOCLINE_HOST_DEVICE double transposed_step(const FaceSite<Form, Axis>& face) const {
    const auto inverse_distance = [&](int axis) HALOCLINE_INLINE_LAMBDA {
      return grid.axes[axis].inverse_distance.template in<Form>()[face.site.cell[axis]];
    };
    if (!takes_strain() || inverse_distance(Across) == 0) return 0;
    const auto* const other = velocity[Across].template in<Form>() + face.site.offset;
    return (other[face.to_cell_above()] - other[face.to_cell_below()]) * inverse_distance(Axis) /
           inverse_distance(Across);
  }

  HALOCLINE_HOST_DEVICE static double square(double value) { return value * value; }
};

}  // namespace halocline::flow
