// The 3D kernel for any formula: one stage, with a thread for each cell. Threads read their neighbours from
// global memory and rely on the caches for reuse.
#pragma once

#include "kernels/cuda/transport/cell_gather.cuh"

namespace halocline::cuda {

inline constexpr int cell_threads = 256;

struct CellBox {
  Position lower, upper;

  /// Of its first cell, if each thread takes this many planes.
  __device__ Position position_of_thread(int planes) const {
    return {lower[0] + static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
            lower[1] + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y),
            lower[2] + static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z) * planes};
  }

  /// For a position that is not below it.
  __device__ bool holds(const Position& position) const {
    return position[0] < upper[0] && position[1] < upper[1] && position[2] < upper[2];
  }
};

template <class Real, class Update>
__device__ __forceinline__ void advance_cell(const DevicePass<Real>& pass, const Position& position,
                                             const Update& update) {
  const ValueSource<Real, Index> source{pass.values.source, stored_layout(pass), position};
  const Index offset = source.layout.offset(position);
  Real increment = pass.increments != nullptr ? pass.increments[offset] : 0;
  const Real value = update(gather_cell<Update>(pass, pass.stages[0], position, position[2], source),
                            pass.stages[0], increment);
  store_cell(pass, offset, value, increment);
}

template <class Real, class Update>
__global__ void __launch_bounds__(cell_threads)
    advance_cells(const __grid_constant__ DevicePass<Real> pass, CellBox box, Update update) {
  const Position position = box.position_of_thread(1);
  await_previous_kernel();
  if (box.holds(position)) advance_cell(pass, position, update);
}

}  // namespace halocline::cuda
