#pragma once

#include "kernels/physics/host_device.hpp"

namespace halocline {

/// Gives the value beyond one face of a wall, from the cell inside it.
///
///     value g      weight 2                          datum g
///     transfer H   weight 2 b / (1 + b), b = H h/2k  datum the ambient value
///     flux q       weight 0                          datum q h / k
template <class Real>
struct WallClosure {
  static constexpr int value_weight = 2;

  Real weight = 0;
  Real datum = 0;
  Real slope = 0;  ///< The datum's change over one step.

  /// What the ghost exceeds the cell inside by. k / h times this is the diffusive flux into the domain.
  HALOCLINE_HOST_DEVICE Real excess(Real inside, Real time = 0) const {
    const Real now = datum + slope * time;
    return weight == 0 ? now : weight * (now - inside);
  }

  /// What flow into the domain carries.
  HALOCLINE_HOST_DEVICE Real inflow(Real inside, Real time = 0) const {
    return weight == value_weight ? datum + slope * time : inside;
  }

  /// The value that stands `distance` cells from the one inside, which is 1 or 2.
  HALOCLINE_HOST_DEVICE Real beyond(int distance, Real inside, Real time) const {
    return distance == 1 ? inside + excess(inside, time) : inflow(inside, time);
  }
};

}  // namespace halocline
