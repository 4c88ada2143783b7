#pragma once

#include "core/case.hpp"
#include "kernels/physics/diffusion.hpp"

namespace halocline {

/// The form that a case's equation takes in the kernels.
struct Equation {
  UpdateKind kind{};
  Scheme scheme = Scheme::euler;
  DiffusionNumbers conductance{};                  ///< D / h^2, where the medium does not vary.
  std::array<bool, coefficient::count> uniform{};  ///< Those that are the same everywhere need no field.

  static Equation of(const Case& setup);

  /// Periodic 2D diffusion by Euler steps, whose diffusion numbers these are at dt = 1.
  static Equation diffusion(const DiffusionNumbers& numbers) { return {.conductance = numbers}; }

  /// For rkl2 the count depends on the step, and this is 1.
  int stages_per_step() const { return scheme == Scheme::rk3 ? 3 : 1; }
};

}  // namespace halocline
