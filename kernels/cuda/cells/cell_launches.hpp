// Kernels that call an operation or a measurement for each of its cells, and their launches. Only nvcc
// compiles this.
#pragma once

#include <bit>

#include "kernels/cells/cell_layout.hpp"
#include "kernels/cuda/cells/tally_memory.hpp"
#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/threads.cuh"

namespace halocline::cuda {

inline constexpr int patch_threads = 256;

/// Cuts a box into patches of one thread block's shape, a few planes deep.
struct Patches {
  dim3 threads;
  unsigned depth;
  unsigned across;
  unsigned along;
  unsigned count;

  static Patches of(const Cells& cells, int most_planes) {
    const auto fitting = [](int count, unsigned most) {
      return std::min(std::bit_ceil<unsigned>(count), most);
    };
    const unsigned width = fitting(cells.counts[0], cells.counts[1] < 4 ? patch_threads : patch_threads / 4);
    const unsigned height = fitting(cells.counts[1], patch_threads / width);
    const unsigned layers = std::min(patch_threads / (width * height), 64U);
    constexpr Index small_volume = 1 << 21;
    const unsigned depth = layers * (cells.volume() < small_volume ? 1 : most_planes);
    const auto across = static_cast<unsigned>(divide_up(cells.counts[0], width));
    const auto along = static_cast<unsigned>(divide_up(cells.counts[1], height));
    return {dim3(width, height, layers), depth, across, along,
            across * along * static_cast<unsigned>(divide_up(cells.counts[2], depth))};
  }

  /// Calls `visit(site)` for this thread's cells of a patch.
  template <int Unrolled = 2, class Visit>
  __device__ void visit(const Cells& cells, unsigned patch, const Visit& visit) const {
    const auto x = static_cast<int>(patch % across * blockDim.x + threadIdx.x);
    const auto y = static_cast<int>(patch / across % along * blockDim.y + threadIdx.y);
    const auto first = static_cast<int>(patch / across / along * depth);
    const int end = std::min<int>(first + depth, cells.counts[2]);
    if (x >= cells.counts[0] || y >= cells.counts[1]) return;
#pragma unroll Unrolled
    for (int z = first + threadIdx.z; z < end; z += blockDim.z)
      visit(cells.layout.site({cells.first[0] + x, cells.first[1] + y, cells.first[2] + z}));
  }
};

/// With a `LeastBlocks` of 0, the compiler saves registers, and so starts few loads at once.
template <class Operation, int LeastBlocks>
__global__ void __launch_bounds__(patch_threads, LeastBlocks)
    operate(const __grid_constant__ Operation operation, Patches patches) {
  await_previous_kernel();
  patches.visit(operation.cells, blockIdx.x, operation);
}

template <class Measured>
__global__ void __launch_bounds__(patch_threads)
    measure_cells(const __grid_constant__ Measured measured, Patches patches, Tally tally, Tally* results) {
  extern __shared__ int4 tally_memory[];
  auto* const partials = reinterpret_cast<Tally*>(tally_memory);
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  await_previous_kernel();
  for (unsigned patch = blockIdx.x; patch < patches.count; patch += gridDim.x) {
    Tally::Part part;
    patches.visit(measured.cells, patch, [&](const Site& site) { tally.add_to(part, measured(site)); });
    tally.add(part);
  }
  partials[thread] = tally;
  merge_over_thread_block(partials, thread, blockDim.x * blockDim.y * blockDim.z);
  if (thread == 0) results[blockIdx.x] = partials[0];
}

template <int LeastBlocks = 0, class Operation>
void launch_for_cells(const Queue& queue, const Operation& operation) {
  if (operation.cells.volume() == 0) return;
  const Patches patches = Patches::of(operation.cells, 4);
  Launcher<operate<Operation, LeastBlocks>>::on(queue).launch(queue, patches.count, patches.threads, 0,
                                                              operation, patches);
}

/// Waits for the result.
template <class Measured>
Tally measure_on_device(const Queue& queue, const Measured& measured, const Tally& empty,
                        const TallyMemory& memory) {
  if (measured.cells.volume() == 0) return empty;
  Tally* const results = memory.data();
  constexpr unsigned shared_bytes = patch_threads * sizeof(Tally);
  const auto& launcher = Launcher<measure_cells<Measured>>::on(queue);
  static const int resident = launcher.resident_blocks(patch_threads, shared_bytes) * queue.multiprocessors;
  const Patches patches = Patches::of(measured.cells, 16);
  const int blocks = std::min<Index>({patches.count, resident, most_measuring_blocks});
  launcher.launch(queue, blocks, patches.threads, shared_bytes, measured, patches, empty, results);
  queue.wait();
  Tally total = empty;
  for (int block = 0; block < blocks; ++block) total.merge(results[block]);
  return total;
}

}  // namespace halocline::cuda
