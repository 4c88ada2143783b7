#pragma once

#include "kernels/transport/neighbourhood.hpp"
#include "kernels/transport/stage.hpp"

namespace halocline {

/// D / h^2 on each axis, which times dt is the diffusion number. Zero on an axis that the stencil omits.
using DiffusionRates = std::array<double, axis_count>;

/// One explicit Euler step of du/dt = D lap u on five points, in five operations:
///
///     u + rate * (ratio * minor + (major - 2 (1 + ratio) u))
///
/// `major` is the sum of the two neighbours on the axis with the larger diffusion number, `rate`;
/// `minor` is the sum on the other axis, whose number is rate * ratio.
///
/// A constant field stays exactly constant. 1 + ratio is exact, so the outer bracket holds only the
/// rounding error of 2 ratio u, which is below 2 ratio ulp(u). A stable rate is at most
/// 1 / (2 + 2 ratio) and ratio <= 1, so the increment is below half an ulp and rounds away.
template <class Real, int MajorAxis>
struct DiffusionStencil {
  static constexpr UpdateKind kind{};

  Real rate;
  Real ratio;
  Real centre_weight;

  HALOCLINE_HOST_DEVICE Real operator()(Real centre, Real west, Real east, Real south, Real north) const {
    using std::fma;
    const Real major = MajorAxis == 0 ? west + east : south + north;
    const Real minor = MajorAxis == 0 ? south + north : west + east;
    return fma(rate, fma(ratio, minor, fma(centre_weight, centre, major)), centre);
  }

  /// The form that kernels call for any formula. It ignores the stage, because `rate` already includes dt.
  HALOCLINE_HOST_DEVICE Real operator()(const Neighbourhood<Real, 1>& cell, const StageOf<Real>& /*stage*/,
                                        Real& /*increment*/) const {
    return (*this)(cell.lines[0][1], cell.lines[0][0], cell.lines[0][2], cell.lines[1][0], cell.lines[1][2]);
  }
};

}  // namespace halocline
