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
    int pitch;          ///< Zero if it does not vary along y.
    Index plane_pitch;  ///< Zero if it does not vary along z.

    __device__ bool varies_along_y() const { return pitch != 0; }
    __device__ bool varies_along_z() const { return plane_pitch != 0; }
    __device__ const Real* plane(int z) const { return data + z * plane_pitch; }

    /// Unsigned positions need no sign extension, which shortens the 64-bit arithmetic.
    __device__ const Real* at(unsigned x, unsigned y, unsigned z) const {
      return data + (z * static_cast<std::size_t>(plane_pitch) +
                     (y * std::size_t{static_cast<unsigned>(pitch)} + x));
    }
  };

  Planes<Real> values;
  int planes;
  const Real* increments;
  Real* new_increments;
  Coefficient coefficients[coefficient::count];
  const unsigned* layer_starts;  ///< The words of LayerStarts, or null.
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
