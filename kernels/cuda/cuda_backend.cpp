#include <limits>

#include "core/stopwatch.hpp"
#include "kernels/cuda/checks/launches.hpp"
#include "kernels/cuda/courier.hpp"
#include "kernels/cuda/kernels.hpp"
#include "kernels/gpu.hpp"

namespace halocline::cuda {
namespace {

class CudaBackend final : public Backend {
 public:
  Memory allocate(std::size_t bytes, MemoryKind kind) override {
    Memory memory = cuda::allocate(std::max<std::size_t>(bytes, 1), kind);
    if (kind == MemoryKind::device) {
      check(cudaMemsetAsync(memory.get(), 0xFF, bytes, queue_.stream.get()), "filling new memory");
    }
    return memory;
  }

  std::unique_ptr<Courier> make_courier(std::size_t messages) override {
    return cuda::make_courier(queue_.stream.get(), messages);
  }

  std::unique_ptr<CheckKernels> make_check_kernels() override { return cuda::make_check_kernels(queue_); }

  void copy(std::span<const BoxCopy> copies) override { cuda::copy(queue_, copies); }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue_.stream.get()), "copying memory");
  }

  void advance(const Pass& pass) override { cuda::advance(queue_, pass); }

  void combine(const FieldView& target, const Combination& formula, const FieldView& first,
               const FieldView& second, const Box& box) override {
    cuda::combine(queue_, target, formula, first, second, box);
  }

  /// Deep passes win where memory or launches bind. On a card with slow arithmetic their redundant work
  /// can cost more than they save, so the depth is halved for as long as that is clearly faster.
  int fastest_depth(const Pass& pass) override {
    const Box sample = cut_into_tiles(pass.regions.front(), {trial_size, trial_size, 1}).front();
    Pass trial = pass.over({&sample, 1});
    int best = pass.depth();
    double best_seconds = seconds_per_step(trial);
    while (best > 1) {
      trial.stages = pass.stages.first(best / 2);
      const double seconds = seconds_per_step(trial);
      if (seconds > 0.95 * best_seconds) break;
      best = trial.depth();
      best_seconds = seconds;
    }
    return best;
  }

  Index3 rim_widths(const Pass& pass) const override { return cuda::rim_widths(pass); }

  Survey survey(const FieldView& field, const Box& box, const Index3& cells) override {
    return cuda::survey(queue_, scratch_.get(), field, box, cells);
  }

  FixedPointSum sum(const FieldView& field, const Box& box, double bound) override {
    return cuda::sum(queue_, scratch_.get(), field, box, bound);
  }

  void wait() override { queue_.wait(); }

 private:
  /// Larger than any cache, and small enough that a slow card tries every depth within 0.2 s.
  static constexpr Index trial_size = 4096;

  /// The best of three, the first of which also loads the kernel.
  double seconds_per_step(const Pass& pass) {
    double least = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < 3; ++repeat) {
      const Stopwatch stopwatch;
      advance(pass);
      wait();
      least = std::min(least, stopwatch.seconds());
    }
    return least / pass.depth();
  }

  Queue queue_;
  Memory scratch_ = cuda::allocate(reduction_scratch_bytes, MemoryKind::staging);
};

}  // namespace
}  // namespace halocline::cuda

std::unique_ptr<halocline::Backend> halocline::make_gpu_backend() {
  return std::make_unique<cuda::CudaBackend>();
}
