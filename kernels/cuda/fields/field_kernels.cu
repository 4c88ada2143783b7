// Kernels that visit each cell of a box once: gathers, combinations, selections and reductions.
#include "core/grid.hpp"
#include "kernels/cuda/fields/box_copies.hpp"
#include "kernels/cuda/fields/field_kernels.hpp"
#include "kernels/cuda/fields/thread_layout.hpp"
#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/threads.cuh"

namespace halocline::cuda {
namespace {

constexpr int block_threads = ThreadLayout::block_threads;

template <class Real>
__global__ void __launch_bounds__(block_threads)
    gather_cells(FieldView field, const Index3* cells, Index count, double* values) {
  const Index number = Index{blockIdx.x} * block_threads + threadIdx.x;
  await_previous_kernel();
  if (number < count) values[number] = *field.at<Real>(cells[number]);
}

template <class Real>
__global__ void __launch_bounds__(block_threads)
    combine_box(FieldView target, Combination formula, FieldView first, FieldView second,
                ThreadLayout layout) {
  await_previous_kernel();
  layout.visit_cells([&](const Index3& cell) {
    *target.at<Real>(cell) = formula(*first.at<Real>(cell), *second.at<Real>(cell));
  });
}

template <class Real>
__global__ void __launch_bounds__(block_threads)
    select_box(FieldView target, Selection selection, FieldView field, ThreadLayout layout) {
  await_previous_kernel();
  layout.visit_cells(
      [&](const Index3& cell) { *target.at<Real>(cell) = selection(*field.at<Real>(cell), cell); });
}

template <class Real, class Reduction>
__global__ void __launch_bounds__(block_threads)
    reduce_box(FieldView field, ThreadLayout layout, Index3 cells, Reduction partial,
               Reduction* block_results) {
  extern __shared__ int4 reduction_memory[];
  auto* const partials = reinterpret_cast<Reduction*>(reduction_memory);
  await_previous_kernel();
  layout.visit_cells(
      [&](const Index3& cell) { partial.add(*field.at<Real>(cell), global_index(cell, cells)); });
  partials[threadIdx.x] = partial;
  merge_over_thread_block(partials, threadIdx.x, block_threads);
  if (threadIdx.x == 0) block_results[blockIdx.x] = partials[0];
}

class CudaFieldKernels final : public FieldKernels {
 public:
  explicit CudaFieldKernels(const Queue& queue) : queue_(queue) {}

  void copy(std::span<const BoxCopy> copies) override { launch_copies(queue_, copies); }

  void gather(const FieldView& field, std::span<const Index3> cells, double* values) override {
    const Index count = std::ssize(cells);
    with_real_type(field.precision, [&](auto real) {
      Launcher<gather_cells<decltype(real)>>::on(queue_).launch(
          queue_, divide_up(count, block_threads), block_threads, 0, field, cells.data(), count, values);
    });
  }

  void combine(const FieldView& target, const Combination& formula, const FieldView& first,
               const FieldView& second, const Box& box) override {
    const ThreadLayout layout = ThreadLayout::of(box);
    with_real_type(target.precision, [&](auto real) {
      Launcher<combine_box<decltype(real)>>::on(queue_).launch(queue_, layout.blocks(), block_threads, 0,
                                                               target, formula, first, second, layout);
    });
  }

  void select(const FieldView& target, const Selection& selection, const FieldView& field,
              const Box& box) override {
    const ThreadLayout layout = ThreadLayout::of(box);
    with_real_type(target.precision, [&](auto real) {
      Launcher<select_box<decltype(real)>>::on(queue_).launch(queue_, layout.blocks(), block_threads, 0,
                                                              target, selection, field, layout);
    });
  }

  FieldStatistics statistics(const FieldView& field, const Box& box, const Index3& counts) override {
    return reduce(field, box, counts, FieldStatistics{});
  }

  FieldStatistics statistics_in_single(const FieldView& field, const Box& box,
                                       const Index3& counts) override {
    return reduce(field, box, counts, StatisticsInSingle{});
  }

  FixedPointSum sum(const FieldView& field, const Box& box, double bound) override {
    return reduce(field, box, {}, FixedPointSum(bound));
  }

 private:
  static constexpr std::size_t results_bytes = 1 << 16;

  template <class Reduction>
  Reduction reduce(const FieldView& field, const Box& box, const Index3& counts, Reduction total) {
    static_assert(ThreadLayout::most_blocks * sizeof(Reduction) <= results_bytes);
    const ThreadLayout layout = ThreadLayout::of(box);
    auto* const block_results = reinterpret_cast<Reduction*>(results_.get());
    with_real_type(field.precision, [&](auto real) {
      Launcher<reduce_box<decltype(real), Reduction>>::on(queue_).launch(
          queue_, layout.blocks(), block_threads, block_threads * sizeof(Reduction), field, layout, counts,
          total, block_results);
    });
    queue_.wait();
    for (int block = 0; block < layout.blocks(); ++block) total.merge(block_results[block]);
    return total;
  }

  const Queue& queue_;
  /// The partial result of each thread block of a reduction.
  Memory results_ = allocate(results_bytes, MemoryKind::staging);
};

}  // namespace

std::unique_ptr<FieldKernels> make_field_kernels(const Queue& queue) {
  return std::make_unique<CudaFieldKernels>(queue);
}

}  // namespace halocline::cuda
