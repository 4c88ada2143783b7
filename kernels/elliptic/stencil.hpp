// One cell's equation, sum of conductance (u - neighbour) + sink u = load, and the smoother's formula.
//
// Both are written in differences. A constant then passes no flux, however the conductances were rounded.
#pragma once

#include "kernels/cells/cell_layout.hpp"

namespace halocline::elliptic {

template <class Real>
struct CellValues {
  Real centre;
  std::array<Real, axis_count> below;
  std::array<Real, axis_count> above;

  template <class Stored>
  HALOCLINE_HOST_DEVICE static CellValues around(const Stored* field, const Site& site) {
    const Stored* const own = field + site.offset;
    return {own[0],
            {own[site.down[0]], own[site.down[1]], own[site.down[2]]},
            {own[site.up[0]], own[site.up[1]], own[site.up[2]]}};
  }
};

/// The equation that is solved. Its sink at a shift s is `sink + s capacity`.
struct alignas(16) ExactStencil {
  std::array<double, axis_count> lower;
  std::array<double, axis_count> upper;
  double sink;
  double capacity;

  HALOCLINE_HOST_DEVICE double sink_at(double shift) const { return std::fma(shift, capacity, sink); }

  /// The left-hand side. Two cells get the same bits for the flux between them.
  HALOCLINE_HOST_DEVICE double outflow(const CellValues<double>& u, double shift) const {
    const auto along = [&](int axis) {
      return lower[axis] * (u.centre - u.below[axis]) + upper[axis] * (u.centre - u.above[axis]);
    };
    return std::fma(sink_at(shift), u.centre, along(0) + along(1) + along(2));
  }

  /// The cell's share of u . outflow(u), as a sum of squares.
  HALOCLINE_HOST_DEVICE double energy(const CellValues<double>& u, double shift) const {
    const auto along = [&](int axis) {
      const double step = u.centre - u.below[axis];
      return lower[axis] * step * step;
    };
    return std::fma(sink_at(shift) * u.centre, u.centre, along(0) + along(1) + along(2));
  }
};

/// The same in single precision, with its shift applied, as the preconditioner takes it.
struct alignas(16) SmoothingStencil {
  std::array<float, axis_count> lower;
  std::array<float, axis_count> upper;
  float sink;
  float inverse_diagonal;

  HALOCLINE_HOST_DEVICE float residual(float load, const CellValues<float>& x) const {
    const auto with_axis = [&](int axis, float sum) {
      // Both differences go upwards, so a thread with several cells takes each only once.
      return std::fma(upper[axis], x.above[axis] - x.centre,
                      std::fma(-lower[axis], x.centre - x.below[axis], sum));
    };
    return with_axis(2, with_axis(1, with_axis(0, std::fma(-sink, x.centre, load))));
  }
};

/// A cell that is linked to nothing and has no sink is never corrected.
///
/// Subtracting a number's bits from a constant gives its inverse to about 12%. Three of Newton's steps then
/// give it to round-off. That is the same on every back end, and quicker than an exact division.
HALOCLINE_HOST_DEVICE float inverse_or_zero(float diagonal) {
  constexpr std::uint32_t bits_of_inverse_sum = 0x7EF311C7;
  constexpr float least = 1e-36F;
  const float own = diagonal > least ? diagonal : least;
  auto inverse = std::bit_cast<float>(bits_of_inverse_sum - std::bit_cast<std::uint32_t>(own));
  const auto improve = [&] { inverse = std::fma(std::fma(-own, inverse, 1.0F), inverse, inverse); };
  improve();
  improve();
  improve();
  return diagonal > 0 ? inverse : 0;
}

/// The smoother is weighted Jacobi, with four sweeps before the coarse correction and four after it.
inline constexpr int sweep_count = 4;

using SweepWeights = std::array<float, sweep_count>;

/// The weights whose polynomial removes the errors with these eigenvalues of the equations over their
/// diagonal.
constexpr SweepWeights weights_with_roots(float first, float second, float third, float fourth) {
  return {1 / first, 1 / second, 1 / third, 1 / fourth};
}

/// The roots lie near Chebyshev's points for the eigenvalues from 1/3 to 2, which the coarser levels cannot
/// see.
constexpr SweepWeights usual_weights() { return weights_with_roots(1.9F, 1.5F, 0.85F, 0.35F); }

template <class Value>
HALOCLINE_HOST_DEVICE Value relaxed(Value value, Value residual, float weight, float inverse_diagonal) {
  return std::fma(Value{weight * inverse_diagonal}, residual, value);
}

}  // namespace halocline::elliptic
