// d(c u)/dt + div(c v u) = div(k grad u) + q - decay c u, in two or three dimensions.
#pragma once

#include "kernels/fields/void_value.hpp"
#include "kernels/transport/neighbourhood.hpp"
#include "kernels/transport/stage.hpp"
#include "kernels/transport/wall_closure.hpp"

namespace halocline {

/// The value at the face between `upwind` and `downwind`: the third-order upwind formula with Koren's limiter
/// (1993). The correction to `upwind` is no larger than the difference to either of its neighbours, and is
/// zero at an extremum.
template <class Real>
HALOCLINE_HOST_DEVICE Real limited_face_value(Real far_upwind, Real upwind, Real downwind) {
  const Real ahead = downwind - upwind;
  const Real sign = std::copysign(Real{1}, ahead);
  const Real behind = sign * (upwind - far_upwind);
  const Real rise = std::abs(ahead);
  const Real smooth = std::fma(Real{2}, rise, behind) * (Real{1} / 6);
  const Real lesser = behind < rise ? behind : rise;
  const Real least = smooth < lesser ? smooth : lesser;
  const Real corrected = std::fma(sign, least, upwind);
  return least > 0 ? corrected : upwind;
}

template <class Real, int Dimensions, bool Varying, bool Flows, bool Multistage, bool HeightFactors = false>
struct FiniteVolume {
  static constexpr UpdateKind kind{Dimensions, Varying, Flows, Multistage, HeightFactors};
  static constexpr int radius = kind.radius();
  using Cell = Neighbourhood<Real, radius>;

  /// D / h^2 on each axis. Only a medium that does not vary uses it.
  std::array<Real, axis_count> conductance;
  Real reference = 0;  ///< As in RightHandSide.

  HALOCLINE_HOST_DEVICE Real operator()(const Cell& cell, const StageOf<Real>& stage, Real& increment) const {
    const Real centre = cell.lines[0][radius];
    if constexpr (Multistage) {
      const Real before = increment;
      increment = std::fma(stage.gain, rate(cell), stage.keep * before);
      return centre + std::fma(-stage.pull, before, increment);
    } else {
      return std::fma(stage.gain, rate(cell), centre);
    }
  }

  /// du/dt. It is exactly zero for a constant field with no flow, source or decay.
  HALOCLINE_HOST_DEVICE Real rate(const Cell& cell) const {
    Real net = add_axis<1>(cell, add_axis<0>(cell, 0));
    if constexpr (Dimensions == 3) net = add_axis<2>(cell, net);
    if constexpr (Varying) {
      const Real production =
          std::fma(-cell.own[coefficient::decay], cell.lines[0][radius], cell.own[coefficient::source]);
      return std::fma(cell.own[coefficient::inverse_capacity], net, production);
    } else {
      return net;
    }
  }

  template <int Axis>
  HALOCLINE_HOST_DEVICE Real add_axis(const Cell& cell, Real net) const {
    if constexpr (HeightFactors && Axis == 2) {
      net = std::fma(cell.own[coefficient::height_factor(lower_side)], flux<2, lower_side>(cell, cell.own),
                     net);
      return std::fma(-cell.own[coefficient::height_factor(upper_side)],
                      flux<2, upper_side>(cell, cell.upper), net);
    } else if constexpr (Varying || Flows) {
      const Real gained = flux<Axis, lower_side>(cell, cell.own) - flux<Axis, upper_side>(cell, cell.upper);
      return Axis == 0 ? gained : net + gained;
    } else {
      const auto& line = cell.lines[Axis];
      const Real curvature = std::fma(Real{-2}, line[1], line[0] + line[2]);
      return Axis == 0 ? conductance[Axis] * curvature : std::fma(conductance[Axis], curvature, net);
    }
  }

  /// The flux along an axis through the cell's lower or upper face. The two cells that share a face compute a
  /// bit-identical flux for it.
  template <int Axis, int Side, class Coefficients>
  HALOCLINE_HOST_DEVICE Real flux(const Cell& cell, const Coefficients& face) const {
    const auto& line = cell.lines[Axis];
    const Real before = line[radius + Side - 1];
    const Real after = line[radius + Side];
    const Real diffusive =
        (Varying ? face[coefficient::conductance(Axis)] : conductance[Axis]) * (before - after);
    if constexpr (Flows) {
      const Real flow = face[coefficient::flow(Axis)];
      const bool forward = flow > 0;
      const Real second_before = line[radius + Side - 2];
      const Real second_after = line[radius + Side + 1];
      const Real upwind = forward ? before : after;
      const Real behind = forward ? second_before : second_after;
      const Real far_upwind = Varying && is_void(behind) ? upwind : behind;
      const Real limited = limited_face_value(far_upwind, upwind, forward ? after : before);
      const FacePlace place = cell.faces[Axis][Side];
      // Beyond a wall, the second value is the one that the flow carries through it.
      const Real unless_lower = place.upper_wall ? second_after : limited;
      return std::fma(flow, (place.lower_wall ? second_before : unless_lower) - reference, diffusive);
    } else {
      return diffusive;
    }
  }
};

}  // namespace halocline
