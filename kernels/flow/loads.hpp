// The force and the torque of the fluid on a body or a wall. They are the sums of the momentum equation's own
// fluxes into it, so they close the balance of momentum.
#pragma once

#include "kernels/flow/observations.hpp"
#include "kernels/flow/obstruction.hpp"

namespace halocline::flow {

/// A body or a wall.
struct LoadTarget {
  bool is_wall = false;
  int body = 0;
  int wall_axis = 0;
  int wall_side = lower_side;

  std::array<double, axis_count> centre{};  ///< Of its torque.
  /// An arm is taken to its nearest image in these periods, which may be infinite.
  std::array<double, axis_count> periods{};
  std::array<double, axis_count> uniform_velocity{};  ///< Of a body whose surface has the same all over.

  constexpr bool is_body(int number) const { return !is_wall && body == number; }
  constexpr bool is_the_wall(int axis, int side) const {
    return is_wall && wall_axis == axis && wall_side == side;
  }
};

/// Gives one component of the force and one of the torque, over the density and the mean cell's volume. Its
/// cells include the positions of the upper walls' faces.
struct Loads {
  Cells cells{};
  Momentum momentum;  ///< Its factors give the rate of change.
  SurfaceTables surfaces;
  double damping;           ///< As in Obstruction.
  Components acceleration;  ///< What Obstruction makes of that rate.
  Incline added_pressure;   ///< It balances a force that the momentum equation leaves out.
  LoadTarget target{};
  int force_axis = 0;
  int torque_axis = 0;

  template <class Form>
  HALOCLINE_HOST_DEVICE Sample sample(const Site& site) const {
    Sample sums;
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const FaceSite<Form, decltype(axis)::value> face{momentum.grid, site};
      if (!face.exists()) return;
      Share share;
      add_through_cell<lower_side>(face, share);
      add_through_cell<upper_side>(face, share);
      add_of_excess(face, share);
      if (!is_closed(face, 0) && !is_given(face, site.cell)) add_through_links(face, share);
      if (axis == force_axis) sums.first += share.force;
      if (axis == torque_axis) return;
      const int lever = axis_count - axis - torque_axis;
      const double moment = std::fma(arm_of(lever, site), share.force, share.couples[lever]);
      sums.second += lever == (torque_axis + 1) % axis_count ? moment : -moment;
    });
    return sums;
  }

  /// Of one face, along its normal.
  struct Share {
    double force = 0;
    std::array<double, axis_count> couples{};  ///< Add to the force times its arm along each axis.
  };

  HALOCLINE_HOST_DEVICE double arm_of(int axis, const Site& site) const {
    const double arm = momentum.grid.axes[axis].centre[site.cell[axis]] - target.centre[axis];
    return std::abs(arm) > target.periods[axis] / 2 ? arm - std::copysign(target.periods[axis], arm) : arm;
  }

  /// The volume of a face's cell, or with `of_face` the one that the face stands for.
  template <class Form, int Axis>
  HALOCLINE_HOST_DEVICE double volume_of(const FaceSite<Form, Axis>& face, bool of_face) const {
    const auto factor = [&](int axis) HALOCLINE_INLINE_LAMBDA {
      const AxisMetrics& metrics = face.grid.axes[axis];
      return (of_face && axis == Axis ? metrics.face_volume : metrics.cell_volume)[face.site.cell[axis]];
    };
    return factor(0) * factor(1) * factor(2);
  }

  template <class Form, int Axis>
  HALOCLINE_HOST_DEVICE bool is_closed(const FaceSite<Form, Axis>& face, Index step) const {
    return face.grid.blockages[face.site.offset + step].is_closed(Axis);
  }

  /// For a face at the same position along the normal, in any cell.
  template <class Form, int Axis>
  HALOCLINE_HOST_DEVICE bool is_given(const FaceSite<Form, Axis>& face, const Coordinates& cell) const {
    const int side = face.is_on_wall(lower_side) ? lower_side : upper_side;
    return face.is_on_wall(side) &&
           momentum.walls[Axis][side].template at<Form>(cell).kind != FlowWallKind::open;
  }

  HALOCLINE_HOST_DEVICE const SurfaceBodies& surface_at(const Site& site) const {
    return surfaces.cells[surfaces.entries[site.offset]];
  }

  /// From the centre of the cell above a face to a wall or a closed face on one side of it. The half cell
  /// between the two passes on the force that it does not use up.
  template <int Side, class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void add_through_cell(const FaceSite<Form, Axis>& face, Share& share) const {
    const Site& site = face.site;
    const Blockage blockage = face.grid.blockages[site.offset];
    if (face.is_on_wall(upper_side) || blockage.is_solid()) return;
    const bool is_at_body = blockage.is_closed(Axis, Side);
    const bool is_target =
        is_at_body ? target.is_body(surface_at(site).face_bodies[Axis][Side])
                   : target.is_the_wall(Axis, Side) && face.is_beside_wall(Axis, Side) &&
                         momentum.walls[Axis][Side].template at<Form>(site.cell).kind != FlowWallKind::open;
    if (!is_target) return;
    const Momentum::Inputs& read = momentum.inputs;
    const AxisMetrics& metrics = face.grid.axes[Axis];
    const double stress =
        added_pressure.at(face.grid, site.cell) + read.pressures[0].in<Form>()[site.offset] +
        momentum.flux_along<upper_side>(read, face, read.source[Axis].template in<Form>()[site.offset]);
    const double unused_force =
        force_on(face) -
        acceleration[Axis].template in<Form>()[site.offset + (Side == lower_side ? 0 : site.up[Axis])];
    share.force += std::fma(outward(Side) * stress, double{metrics.inverse_width.in<Form>()[face.position()]},
                            unused_force / 2) *
                   volume_of(face, false);
  }

  /// The force on the fluid between the staircase of closed faces and the true surface goes to the body.
  template <class Form, int Axis>
  HALOCLINE_HOST_DEVICE void add_of_excess(const FaceSite<Form, Axis>& face, Share& share) const {
    if (!face.grid.blockages.exist() || face.is_on_wall(upper_side)) return;
    const SurfaceBodies& surface = surface_at(face.site);
    double excess = 0;
    for (int axis = 0; axis < Form::dimensions; ++axis) {
      for (int side = 0; side < side_count; ++side)
        excess += target.is_body(surface.face_bodies[axis][side]) ? surface.excesses[axis][side] : 0;
    }
    if (excess != 0) share.force += excess * force_on(face) * volume_of(face, false);
  }

  template <class Form, int Axis>
  HALOCLINE_HOST_DEVICE double force_on(const FaceSite<Form, Axis>& face) const {
    return momentum.uniform_force[Axis] + added_pressure.slope[Axis] +
           momentum.inputs.forces[Axis].template at<Form>(face.site.cell);
  }

  /// For a face whose velocity is computed.
  template <class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void add_through_links(const FaceSite<Form, Axis>& face, Share& share) const {
    const Site& site = face.site;
    const Real own = momentum.inputs.source[Axis].template in<Form>()[site.offset];
    for_each_axis<Form>([&](auto across) HALOCLINE_INLINE_LAMBDA {
      if constexpr (decltype(across)::value == Axis) {
        add_through_open_end<lower_side>(face, own, share);
        add_through_open_end<upper_side>(face, own, share);
      } else {
        add_across<decltype(across)::value, lower_side>(face, own, share);
        add_across<decltype(across)::value, upper_side>(face, own, share);
      }
    });
    if (!face.grid.blockages.exist() || !target.is_body(surface_at(site).linked_bodies[Axis])) return;
    const std::uint32_t entry = surfaces.entries[site.offset];
    const double held_back =
        damping * surfaces.stiffness<Form>(entry, Axis) * acceleration[Axis].template in<Form>()[site.offset];
    share.force +=
        std::fma(momentum.factors.viscosity, double{surfaces.friction<Form>(entry, Axis, own)}, held_back) *
        volume_of(face, true);
  }

  template <int Side, class Form, int Axis, class Real>
  HALOCLINE_HOST_DEVICE void add_through_open_end(const FaceSite<Form, Axis>& face, Real own,
                                                  Share& share) const {
    if (!face.is_on_wall(Side) || !target.is_the_wall(Axis, Side)) return;
    const double stress = added_pressure.offset + momentum.pressure<Side>(momentum.inputs, face) +
                          momentum.flux_along<Side>(momentum.inputs, face, own);
    share.force += outward(Side) * stress *
                   face.grid.axes[Axis].inverse_distance.template in<Form>()[face.position()] *
                   volume_of(face, true);
  }

  /// A wall takes the flux where it lies. At a body, the couple is what the viscous fluxes between the open
  /// faces of a grid line add up to at its end, since they lack the transposed half of the stress.
  template <int Across, int Side, class Form, int Axis, class Real>
  HALOCLINE_HOST_DEVICE void add_across(const FaceSite<Form, Axis>& face, Real own, Share& share) const {
    if (!is_target_across<Across, Side>(face)) return;
    const AxisMetrics& metrics = face.grid.axes[Across];
    const int position = face.site.cell[Across];
    const double area = outward(Side) * metrics.inverse_width.in<Form>()[position] * volume_of(face, true);
    const double force = area * momentum.flux_across<Across, Side>(momentum.inputs, face, own);
    share.force += force;
    share.couples[Across] += target.is_wall
                                 ? force * (metrics.edge[position + Side] - metrics.centre[position])
                                 : area * momentum.factors.viscosity * (own - target.uniform_velocity[Axis]);
  }

  template <int Across, int Side, class Form, int Axis>
  HALOCLINE_HOST_DEVICE bool is_target_across(const FaceSite<Form, Axis>& face) const {
    const Site& site = face.site;
    const auto covers_wall = [&](Index step) HALOCLINE_INLINE_LAMBDA {
      return face.grid.blockages[site.offset + step].is_closed(Across, Side);
    };
    const bool is_at_wall = face.is_beside_wall(Across, Side);
    if (is_at_wall ? covers_wall(face.to_cell_below()) && covers_wall(face.to_cell_above())
                   : is_closed(face, (Side == lower_side ? site.down : site.up)[Across]))
      return target.is_body(surface_at(site).linked_bodies[Axis]);
    if (is_at_wall) return target.is_the_wall(Across, Side);
    Coordinates next = site.cell;
    next[Across] = cells.layout.image(Across, next[Across] + outward(Side));
    return is_given(face, next) &&
           target.is_the_wall(Axis, face.is_on_wall(lower_side) ? lower_side : upper_side);
  }
};

}  // namespace halocline::flow
