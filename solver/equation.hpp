#pragma once

#include <limits>

#include "core/grid.hpp"
#include "kernels/physics/diffusion.hpp"

namespace halocline {

/// du/dt = D lap u on a periodic grid.
struct DiffusionEquation {
  Grid grid;
  double diffusivity = 0;

  DiffusionNumbers numbers(double dt) const {
    DiffusionNumbers numbers{};
    for (int axis = 0; axis < axis_count; ++axis) {
      if (grid.varies_along(axis))
        numbers[axis] = diffusivity * dt / (grid.spacing(axis) * grid.spacing(axis));
    }
    return numbers;
  }

  /// 1 / (2 D sum 1/h^2): the largest Euler step that is stable, and that creates no new extrema.
  /// Infinite where nothing diffuses.
  double step_limit() const {
    double rate = 0;
    for (const double number : numbers(1)) rate += 2 * number;
    return rate > 0 ? 1 / rate : std::numeric_limits<double>::infinity();
  }
};

}  // namespace halocline
