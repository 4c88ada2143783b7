#pragma once

#include "core/case.hpp"
#include "kernels/transport/diffusion.hpp"

namespace halocline {

/// The form that a case's right-hand side takes in the kernels.
struct Equation {
  UpdateKind kind{};
  DiffusionRates conductance{};                    ///< D / h^2, where the medium does not vary.
  std::array<bool, coefficient::count> uniform{};  ///< Which coefficients are the same everywhere.

  static Equation of(const Case& setup, bool multistage);

  /// Periodic 2D diffusion by Euler steps. `numbers` are D dt / h^2 along each axis, for steps of dt = 1.
  static Equation diffusion(const DiffusionRates& numbers) { return {.conductance = numbers}; }
};

}  // namespace halocline
