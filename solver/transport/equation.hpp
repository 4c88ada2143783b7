#pragma once

#include "core/case.hpp"
#include "kernels/fields/field_view.hpp"
#include "kernels/transport/diffusion.hpp"

namespace halocline {

/// The form that a case's right-hand side takes in the kernels.
struct Equation {
  UpdateKind kind{};
  DiffusionRates conductance{};                                ///< D / h^2, where the medium does not vary.
  std::array<VaryingAxes, coefficient::count> varying_axes{};  ///< Of each coefficient.

  static Equation of(const Case& setup, bool multistage);

  /// The device memory that the coefficients of a stored box take.
  double coefficient_bytes(const Box& stored, Precision precision) const;

  /// Periodic 2D diffusion by Euler steps. `numbers` are D dt / h^2 along each axis, for steps of dt = 1.
  static Equation diffusion(const DiffusionRates& numbers) { return {.conductance = numbers}; }
};

}  // namespace halocline
