#pragma once

#include "kernels/elliptic/stencil.hpp"

namespace halocline::elliptic {

/// The weights of a level's sweeps. Conjugate gradients need the same on both ways.
struct SweepChoice {
  SweepWeights down = usual_weights();
  SweepWeights up = usual_weights();

  /// For a cycle that is judged by the residual that it leaves.
  ///
  /// A coarse correction is constant within each coarse cell, and most of that residual comes from its steps.
  /// If cubes are merged along all of n axes, the steps have the eigenvalue 2 / n, so the way up has a root
  /// there. The other roots are near the best that a Fourier analysis of two levels finds.
  static SweepChoice for_least_residual(const Index3& cells, const Index3& coarse_cells) {
    int halved_axes = 0;
    for (int axis = 0; axis < axis_count; ++axis) {
      if (cells[axis] == 1) continue;
      const bool is_mostly_halved = coarse_cells[axis] <= cells[axis] * 9 / 16 + 1;
      if (!is_mostly_halved || coarse_cells[axis] == cells[axis]) return {};
      ++halved_axes;
    }
    if (halved_axes == 3)
      return {weights_with_roots(1.9F, 1.35F, 0.67F, 0.26F),
              weights_with_roots(1.92F, 1.29F, 2.0F / 3, 0.55F)};
    if (halved_axes == 2)
      return {weights_with_roots(1.85F, 1, 0.75F, 0.25F), weights_with_roots(1.975F, 1.55F, 1, 0.63F)};
    return {};
  }
};

}  // namespace halocline::elliptic
