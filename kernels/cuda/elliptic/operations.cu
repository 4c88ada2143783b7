// Kernels that call an elliptic operation or a measurement for each of its cells.
#include <bit>
#include <cstring>

#include "kernels/cuda/elliptic/launches.hpp"
#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/threads.cuh"

namespace halocline::cuda {
namespace {

using elliptic::Cells;
using elliptic::Site;
using elliptic::Tally;

constexpr int cell_threads = 256;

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
    const unsigned width = fitting(cells.counts[0], cells.counts[1] < 4 ? cell_threads : cell_threads / 4);
    const unsigned height = fitting(cells.counts[1], cell_threads / width);
    const unsigned layers = std::min(cell_threads / (width * height), 64U);
    constexpr Index small_volume = 1 << 21;
    const unsigned depth = layers * (cells.volume() < small_volume ? 1 : most_planes);
    const auto across = static_cast<unsigned>(divide_up(cells.counts[0], width));
    const auto along = static_cast<unsigned>(divide_up(cells.counts[1], height));
    return {dim3(width, height, layers), depth, across, along,
            across * along * static_cast<unsigned>(divide_up(cells.counts[2], depth))};
  }

  /// Calls `visit(site)` for this thread's cells of a patch.
  template <class Visit>
  __device__ void visit(const Cells& cells, unsigned patch, const Visit& visit) const {
    const auto x = static_cast<int>(patch % across * blockDim.x + threadIdx.x);
    const auto y = static_cast<int>(patch / across % along * blockDim.y + threadIdx.y);
    const auto first = static_cast<int>(patch / across / along * depth);
    const int end = std::min<int>(first + depth, cells.counts[2]);
    if (x >= cells.counts[0] || y >= cells.counts[1]) return;
#pragma unroll 2
    for (int z = first + threadIdx.z; z < end; z += blockDim.z)
      visit(cells.layout.site({cells.first[0] + x, cells.first[1] + y, cells.first[2] + z}));
  }
};

template <class Operation>
__global__ void __launch_bounds__(cell_threads)
    operate(const __grid_constant__ Operation operation, Patches patches) {
  await_previous_kernel();
  patches.visit(operation.cells, blockIdx.x, operation);
}

template <class Measured>
__global__ void __launch_bounds__(cell_threads)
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
  for (unsigned half = blockDim.x * blockDim.y * blockDim.z / 2; half > 0; half /= 2) {
    __syncthreads();
    if (thread < half) partials[thread].merge(partials[thread + half]);
  }
  if (thread == 0) results[blockIdx.x] = partials[0];
}

template <class Operation>
void launch_one(const Queue& queue, const Operation& operation) {
  if (operation.cells.volume() == 0) return;
  const Patches patches = Patches::of(operation.cells, 4);
  Launcher<operate<Operation>>::on(queue).launch(queue, patches.count, patches.threads, 0, operation,
                                                 patches);
}

template <class Measured>
int launch_measured(const Queue& queue, const Measured& measured, const Tally& empty, Tally* results) {
  if (measured.cells.volume() == 0) return 0;
  constexpr unsigned shared_bytes = cell_threads * sizeof(Tally);
  const auto& launcher = Launcher<measure_cells<Measured>>::on(queue);
  static const int resident = launcher.resident_blocks(cell_threads, shared_bytes) * queue.multiprocessors;
  const Patches patches = Patches::of(measured.cells, 16);
  const int blocks = std::min<Index>({patches.count, resident, most_measuring_blocks});
  launcher.launch(queue, blocks, patches.threads, shared_bytes, measured, patches, empty, results);
  return blocks;
}

constexpr int batch_threads = 1024;

/// A CycleOperation in a form that a kernel can read.
struct alignas(16) PackedOperation {
  std::byte bytes[sizeof(elliptic::CycleOperation)];
  int kind;
};

template <class Operation>
__device__ void operate_in_block(const PackedOperation& packed) {
  const Operation& operation = *reinterpret_cast<const Operation*>(packed.bytes);
  const Cells cells = operation.cells;
  const auto volume = static_cast<unsigned>(cells.volume());
  for (unsigned number = threadIdx.x; number < volume; number += batch_threads) {
    const unsigned row = number / cells.counts[0];
    operation(cells.layout.site({cells.first[0] + static_cast<int>(number % cells.counts[0]),
                                 cells.first[1] + static_cast<int>(row % cells.counts[1]),
                                 cells.first[2] + static_cast<int>(row / cells.counts[1])}));
  }
}

template <class... Operations>
__device__ void operate_by_kind(const PackedOperation& packed, const std::variant<Operations...>* /*kinds*/) {
  int kind = 0;
  ((packed.kind == kind++ ? operate_in_block<Operations>(packed) : void()), ...);
}

/// The list is copied to shared memory first, so that no operation waits for its own description.
__global__ void __launch_bounds__(batch_threads)
    operate_in_order(const PackedOperation* operations, int count) {
  extern __shared__ int4 batch_memory[];
  for (unsigned word = threadIdx.x; word < count * sizeof(PackedOperation) / sizeof(int4);
       word += batch_threads)
    batch_memory[word] = reinterpret_cast<const int4*>(operations)[word];
  await_previous_kernel();
  for (int number = 0; number < count; ++number) {
    __syncthreads();
    operate_by_kind(reinterpret_cast<const PackedOperation*>(batch_memory)[number],
                    static_cast<const elliptic::CycleOperation*>(nullptr));
  }
}

}  // namespace

void launch_operation(const Queue& queue, const elliptic::SingleOperation& operation) {
  std::visit([&](const auto& one) { launch_one(queue, one); }, operation);
}

void launch_operation(const Queue& queue, const elliptic::CycleOperation& operation) {
  std::visit([&](const auto& one) { launch_one(queue, one); }, operation);
}

int launch_measurement(const Queue& queue, const elliptic::Measurement& measurement, const Tally& empty,
                       Tally* results) {
  return std::visit([&](const auto& one) { return launch_measured(queue, one, empty, results); },
                    measurement);
}

std::function<void()> prepare_batch(const Queue& queue,
                                    std::span<const elliptic::CycleOperation> operations) {
  std::vector<PackedOperation> packed(operations.size());
  for (std::size_t number = 0; number < packed.size(); ++number) {
    packed[number].kind = static_cast<int>(operations[number].index());
    std::visit([&](const auto& one) { std::memcpy(packed[number].bytes, &one, sizeof one); },
               operations[number]);
  }
  const std::size_t bytes = packed.size() * sizeof(PackedOperation);
  const std::shared_ptr<std::byte> list = allocate(bytes, MemoryKind::device);
  check(cudaMemcpyAsync(list.get(), packed.data(), bytes, cudaMemcpyDefault, queue.stream.get()),
        "copying a list of operations");
  queue.wait();
  return [&queue, list, total = static_cast<int>(packed.size())] {
    constexpr int most_at_once = (48 << 10) / sizeof(PackedOperation);
    for (int first = 0; first < total; first += most_at_once) {
      const int count = std::min(total - first, int{most_at_once});
      Launcher<operate_in_order>::on(queue).launch(
          queue, 1, batch_threads, count * sizeof(PackedOperation),
          reinterpret_cast<const PackedOperation*>(list.get()) + first, count);
    }
  };
}

}  // namespace halocline::cuda
