#include "kernels/elliptic/elliptic_kernels.hpp"

#include "kernels/cuda/elliptic/launches.hpp"

namespace halocline::elliptic {
namespace {

/// Up to this size, one thread block takes an operation sooner than a kernel of its own could start.
constexpr Index most_batched_cells = 4096;
constexpr Index most_batched_transform = 1024;

/// Turns a cycle's steps into launches: fused where a level is large, and batched where it is small.
class LaunchList {
 public:
  LaunchList(const cuda::Queue& queue, EllipticKernels::Use& use) : queue_(queue), use_(use) {}

  void add(const CycleOperation& operation) {
    const Index cells = std::visit([](const auto& one) { return one.cells.volume(); }, operation);
    if (cells <=
        (std::holds_alternative<AxisTransform>(operation) ? most_batched_transform : most_batched_cells)) {
      batch_.push_back(operation);
      return;
    }
    add_launch(launch_of(operation));
  }

  template <class Form, class Parents>
  void add(const Smoothing<Form, Parents>& task) {
    if (task.cells.volume() <= most_batched_cells || !add_fused(task)) add_each(operations_of(task));
  }

  void add(const ObstructedSmoothing& task) {
    if (task.open.cells.volume() <= most_batched_cells || !add_fused(task))
      add_each(operations_of(task.everywhere()));
  }

  std::function<void()> finish() {
    end_batch();
    return [launches = std::move(launches_)] {
      for (const std::function<void()>& launch : launches) launch();
    };
  }

 private:
  void add_each(const std::vector<CycleOperation>& operations) {
    for (const CycleOperation& operation : operations) add(operation);
  }

  template <class Task>
  bool add_fused(const Task& task) {
    std::function<void()> fused = cuda::prepare_fused(queue_, task);
    if (!fused) return false;
    ++use_.fused_smoothings;
    add_launch(std::move(fused));
    return true;
  }

  std::function<void()> launch_of(const CycleOperation& operation) const {
    return [&queue = queue_, operation] { cuda::launch_operation(queue, operation); };
  }

  void add_launch(std::function<void()> launch) {
    end_batch();
    launches_.push_back(std::move(launch));
  }

  void end_batch() {
    // A single operation is done sooner by a kernel of its own.
    if (batch_.size() == 1) launches_.push_back(launch_of(batch_.front()));
    if (batch_.size() > 1) {
      launches_.push_back(cuda::prepare_batch(queue_, batch_));
      use_.batched_operations += static_cast<int>(batch_.size());
    }
    batch_.clear();
  }

  const cuda::Queue& queue_;
  EllipticKernels::Use& use_;
  std::vector<std::function<void()>> launches_;
  std::vector<CycleOperation> batch_;
};

class CudaEllipticKernels final : public EllipticKernels {
 public:
  explicit CudaEllipticKernels(const cuda::Queue& queue) : queue_(queue) {}

  void run(const SingleOperation& operation) override { cuda::launch_operation(queue_, operation); }

  Tally measure(const Measurement& measurement, const Tally& empty) override {
    return cuda::measure(queue_, measurement, empty, tallies_);
  }

  std::function<void()> prepare(const std::vector<CycleStep>& steps) override {
    LaunchList launches(queue_, note_use());
    for (const CycleStep& step : steps) std::visit([&](const auto& one) { launches.add(one); }, step);
    return launches.finish();
  }

 private:
  const cuda::Queue& queue_;
  cuda::TallyMemory tallies_;
};

}  // namespace

std::unique_ptr<EllipticKernels> EllipticKernels::for_gpu(const cuda::Queue& queue) {
  return std::make_unique<CudaEllipticKernels>(queue);
}

}  // namespace halocline::elliptic
