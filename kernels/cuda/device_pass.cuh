#pragma once

#include "kernels/cuda/plane.cuh"
#include "kernels/pass.hpp"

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

  static DevicePass of(const Pass& pass) {
    DevicePass result{};
    result.values = Planes<Real>::of(pass.source.values, pass.target.values);
    result.planes = static_cast<int>(pass.stored().extent(2));
    result.increments = static_cast<const Real*>(pass.source.increments.data);
    result.new_increments = static_cast<Real*>(pass.target.increments.data);
    for (int index = 0; index < coefficient::count; ++index) {
      const FieldView& view = pass.terms.coefficients[index];
      result.coefficients[index] = {static_cast<const Real*>(view.data), static_cast<int>(view.pitch)};
    }
    result.walls = pass.terms.walls;
    result.depth = pass.depth();
    for (int stage = 0; stage < pass.depth(); ++stage) result.stages[stage] = pass.stages[stage].in<Real>();
    return result;
  }

  __device__ int extent(int axis) const {
    return axis == 0 ? values.width : axis == 1 ? values.height : planes;
  }

  /// The position of the cells just inside a wall; without the wall, one far from every cell.
  __device__ int inside_wall(int axis, int side) const {
    constexpr int nowhere = -(1 << 20);
    return !walls[axis][side].exists() ? nowhere : side == 0 ? 0 : extent(axis) - 2;
  }

  /// The face below the cell at `position`.
  __device__ FacePlace face(int axis, int position) const {
    return {position == inside_wall(axis, 0), position == inside_wall(axis, 1) + 1};
  }
};

}  // namespace halocline::cuda
