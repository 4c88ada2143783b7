// Launches the elliptic operations, each by itself or several in one thread block.
#include <cstring>

#include "kernels/cuda/cells/cell_launches.hpp"
#include "kernels/cuda/elliptic/launches.hpp"

namespace halocline::cuda {
namespace {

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
  std::visit([&](const auto& one) { launch_for_cells(queue, one); }, operation);
}

void launch_operation(const Queue& queue, const elliptic::CycleOperation& operation) {
  if (const auto* transform = std::get_if<elliptic::AxisTransform>(&operation))
    return launch_for_cells<1>(queue, *transform);
  std::visit([&](const auto& one) { launch_for_cells(queue, one); }, operation);
}

Tally measure(const Queue& queue, const elliptic::Measurement& measurement, const Tally& empty,
              const TallyMemory& memory) {
  return std::visit([&](const auto& one) { return measure_on_device(queue, one, empty, memory); },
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
