// The 3D kernel for any formula: one stage, with a thread for each cell. Threads read their neighbours from
// global memory and rely on the caches for reuse.
#pragma once

#include "kernels/cuda/transport/cell_gather.cuh"

namespace halocline::cuda {

inline constexpr int cell_threads = 256;

struct CellBox {
  Position lower, upper;

  /// `plane` counts from the box's lowest.
  __device__ Position position_of_thread(int plane) const {
    return {lower[0] + static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
            lower[1] + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y), lower[2] + plane};
  }

  /// For a position that is not below it.
  __device__ bool holds(const Position& position) const {
    return position[0] < upper[0] && position[1] < upper[1] && position[2] < upper[2];
  }
};

template <class Real, class Update>
__global__ void __launch_bounds__(cell_threads)
    advance_cells(const __grid_constant__ DevicePass<Real> pass, CellBox box, Update update) {
  const Position position = box.position_of_thread(static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z));
  await_previous_kernel();
  if (!box.holds(position)) return;
  const ValueSource<Real, Index> source{pass.values.source, stored_layout(pass), position};
  const Index offset = source.layout.offset(position);
  Real increment = pass.increments != nullptr ? pass.increments[offset] : 0;
  const Real value = update(gather_cell<Update>(pass, pass.stages[0], position, position[2], source),
                            pass.stages[0], increment);
  store_cell(pass, offset, value, increment);
}

}  // namespace halocline::cuda
