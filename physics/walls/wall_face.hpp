// One face of a wall, and the closure that a wall's data give it.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/wall.hpp"
#include "kernels/transport/wall_closure.hpp"

namespace halocline {

/// A wall's data at one face.
struct WallData {
  double datum = 0;
  double transfer = 0;
  double slope = 0;  ///< The datum's rise over a step.

  bool is_valid() const { return std::isfinite(datum) && std::isfinite(transfer) && transfer >= 0; }
};

struct WallFace {
  Index3 index{};          ///< Where it is, as FacePlaces counts.
  Index slot = 0;          ///< The place of its closure in a patch's table.
  double conductance = 0;  ///< k over twice the distance from the centre of the cell inside.
  double inflow = 0;       ///< c times the inward velocity.
  double area_share =
      1;  ///< The true area that it stands for, over its own. A void that covers it leaves none.

  WallClosure<double> closure(WallKind kind, const WallData& data) const {
    constexpr WallClosure<double> insulated;
    if (area_share == 0) return insulated;
    if (kind == WallKind::value)
      return {kind, inflow > 0 ? 1.0F : 0.0F, WallClosure<double>::value_weight, data.datum, data.slope};
    if (kind == WallKind::total_flux && carries_flux())
      return {kind, 1, 0, data.datum / inflow, data.slope / inflow};
    if (conductance == 0) return insulated;
    const double transfer = area_share * data.transfer;
    const double weight = 2 * transfer / (transfer + 2 * conductance);
    if (kind == WallKind::transfer)
      return transfer == 0 ? insulated : WallClosure<double>{kind, 0, weight, data.datum, data.slope};
    constexpr double least_weight =
        1e-20;  // A weaker transfer changes nothing, and the datum could overflow.
    if (kind == WallKind::flux_and_transfer && weight > least_weight)
      return {kind, 0, weight, data.datum / data.transfer, data.slope / data.transfer};
    return {WallKind::flux, 0, 0, area_share * data.datum / conductance,
            area_share * data.slope / conductance};
  }

  /// The ghost minus the cell inside, for reading the field near the wall. It is the closure's own jump,
  /// except that the closure of a total flux lets the flow carry all of it. This one follows the steady
  /// profile, an exponential, as far as the cell resolves it.
  double true_jump(const WallClosure<double>& closure, double inside) const {
    if (closure.kind != WallKind::total_flux) return closure.jump(inside);
    if (conductance == 0) return inflow > 0 ? 2 * (closure.datum - inside) : 0;
    const double peclet_number = std::max(inflow / (2 * conductance), -1.0);  // Over half a cell.
    return -2 * std::expm1(-peclet_number) * (closure.datum - inside);
  }

  /// Whether the flow is strong enough to carry a total flux. Dividing by a mere remnant of round-off could
  /// overflow, and what such a flow carries is itself below the round-off of the diffusive flux.
  bool carries_flux() const {
    return std::abs(inflow) > std::numeric_limits<double>::epsilon() * conductance;
  }
};

}  // namespace halocline
