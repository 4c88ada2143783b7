// The 3D kernel for any formula: one stage, with a thread for each cell. Threads read their neighbours from
// global memory and rely on the caches for reuse.
#pragma once

#include "kernels/cuda/transport/cell_gather.cuh"

namespace halocline::cuda {

inline constexpr int cell_threads = 256;

struct CellBox {
  Position lower, upper;
};

/// The minimum of thread blocks per multiprocessor, for __launch_bounds__. Without it, the largest formula
/// gets slightly too many registers for three thread blocks to fit, which costs a fifth of its speed. Zero
/// leaves the choice to the compiler.
template <class Real>
constexpr int least_resident_blocks(UpdateKind kind) {
  return sizeof(Real) == 8 && kind.flows && kind.varying ? 3 : 0;
}

template <class Real, class Update>
__global__ void __launch_bounds__(cell_threads, least_resident_blocks<Real>(Update::kind))
    advance_cells(const __grid_constant__ DevicePass<Real> pass, CellBox box, Update update) {
  const Position position{box.lower[0] + static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
                          box.lower[1] + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y),
                          box.lower[2] + static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z)};
  await_previous_kernel();
  if (position[0] >= box.upper[0] || position[1] >= box.upper[1] || position[2] >= box.upper[2]) return;
  const ValueSource<Real, Index> source{pass.values.source, stored_layout(pass), position};
  const Index offset = source.layout.offset(position);
  Real increment = pass.increments != nullptr ? pass.increments[offset] : 0;
  const Real value = update(gather_cell<Update>(pass, pass.stages[0], position, position[2], source),
                            pass.stages[0], increment);
  store_cell(pass, offset, value, increment);
}

}  // namespace halocline::cuda
