#pragma once

#include "kernels/cuda/transport/plane.cuh"
#include "kernels/transport/neighbourhood.hpp"
#include "kernels/transport/wall_view.hpp"

namespace halocline::cuda {

/// A pass as a kernel's parameter, in 32-bit coordinates in which the first stored cell is (0, 0, 0).
template <class Real>
struct DevicePass {
  struct Coefficient {
    const Real* data;
    int pitch;
  };

  Planes<Real> values;
  int planes;
  const Real* increments;
  Real* new_increments;
  Coefficient coefficients[coefficient::count];
  WallViews walls;
  int depth;
  StageOf<Real> stages[max_fused_steps];

  __device__ int extent(int axis) const {
    return axis == 0 ? values.width : axis == 1 ? values.height : planes;
  }

  /// Whether the lower face of the cell at `position` is a wall.
  __device__ FacePlace face(int axis, int position) const {
    return {position == walls[axis][lower_side].inside, position == walls[axis][upper_side].inside + 1};
  }
};

}  // namespace halocline::cuda
