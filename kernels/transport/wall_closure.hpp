// The discrete boundary conditions. Every kernel, the balance and the probes use this one definition.
#pragma once

#include "core/index.hpp"
#include "core/wall_kind.hpp"

namespace halocline {

/// What a stencil sees beyond a wall.
template <class Real>
struct GhostValues {
  Real ghost;    ///< Its difference from the cell inside gives the diffusive flux.
  Real carried;  ///< The value that a flow carries through the wall.

  /// The value that kernels put `distance` cells beyond the wall: the ghost in the first cell, and the
  /// carried value in the second. Only the wider stencil of a flow reads the second.
  HALOCLINE_HOST_DEVICE Real at(Index distance) const { return distance == 1 ? ghost : carried; }
};

/// Gives the values beyond one face of a wall from the value u of the cell inside it.
///
///     kind            ghost - u             weight                         datum         a flow carries
///     value g         weight (datum - u)    2                              g             g in, u out
///     transfer H      weight (datum - u)    2 b / (1 + b), b = H h / 2k    the ambient   u
///     flux q          datum                 0                              q h / k       u
///     total flux q    0                     0                              q / (c v)     the datum
///
/// Here v is the inward velocity. Where it is zero, a total flux is a flux. A flux q that adds to a transfer
/// is that transfer with q / H added to its ambient value. The default is an insulated wall.
template <class Real>
struct WallClosure {
  static constexpr int value_weight = 2;

  WallKind kind = WallKind::flux;
  /// The share of the datum in what a flow carries; the rest is u. It is 0 or 1, except in a step during
  /// which the face changes its kind.
  float carried_share = 0;
  Real weight = 0;
  Real datum = 0;
  Real slope = 0;  ///< The datum's change over one step.

  /// The closure `steps` time steps later, with its datum extrapolated linearly. `steps` may be a fraction.
  HALOCLINE_HOST_DEVICE WallClosure after(Real steps) const {
    return {kind, carried_share, weight, datum + slope * steps, slope};
  }

  /// Whether the datum is a value of u that the field relaxes towards, rather than a flux.
  HALOCLINE_HOST_DEVICE bool has_target_value() const { return halocline::has_target_value(kind); }

  /// The ghost minus the cell inside.
  HALOCLINE_HOST_DEVICE Real jump(Real inside) const {
    // Computed for every kind: a branch here costs the fused kernels registers.
    const Real towards_target = weight * (datum - inside);
    return kind == WallKind::flux ? datum : towards_target;
  }

  HALOCLINE_HOST_DEVICE GhostValues<Real> ghosts(Real inside) const {
    const Real share = carried_share;
    return {inside + jump(inside), share * datum + (1 - share) * inside};
  }

  /// The diffusive plus the advective flux into the domain. `conductance` is k / h, and `inward_flow` is c
  /// times the inward velocity.
  HALOCLINE_HOST_DEVICE Real inward_flux(Real inside, Real conductance, Real inward_flow) const {
    return conductance * jump(inside) + inward_flow * ghosts(inside).carried;
  }

  template <class Other>
  constexpr WallClosure<Other> in() const {
    return {kind, carried_share, static_cast<Other>(weight), static_cast<Other>(datum),
            static_cast<Other>(slope)};
  }
};

}  // namespace halocline
