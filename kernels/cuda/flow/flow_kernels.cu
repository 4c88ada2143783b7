// Launches the operations of a flow, with a thread for each column of a few cells.
#include "core/tiling.hpp"
#include "kernels/cells/cells_in_box.hpp"
#include "kernels/cuda/cells/cell_launches.hpp"
#include "kernels/cuda/flow/fused_stage.hpp"

namespace halocline::cuda {
namespace {

using flow::Maxima;

template <class Form>
__device__ void prefetch_components(const flow::Components& vector, Index offset) {
  flow::for_each_axis<Form>([&](int axis) { prefetch(vector[axis].in<Form>() + offset); });
}

/// Fetches what the next plane will newly read. That pays only for the operations whose registers leave room
/// for few warps.
template <class Form, class Task>
__device__ void prefetch_inputs(const Task& task, const Site& site) {
  const Index plane = task.cells.layout.stride(2);
  if (site.cell[2] + 2 >= task.cells.layout.extents[2]) return;
  if constexpr (std::is_same_v<Task, flow::Momentum>) {
    prefetch_components<Form>(task.inputs.source, site.offset + 2 * plane);
    prefetch_components<Form>(task.inputs.start, site.offset + plane);
    for (const flow::Values& pressure : task.inputs.pressures)
      prefetch(pressure.in<Form>() + site.offset + plane);
  } else if constexpr (std::is_same_v<Task, flow::Projection<true>> ||
                       std::is_same_v<Task, flow::Projection<true, true>>) {
    prefetch_components<Form>(task.source, site.offset + 2 * plane);
    prefetch(task.solver.result + task.solver.site_of(site).offset + 2 * task.solver.layout.stride(2));
  }
}

/// A rough projection has few loads to start at once, so it needs many warps.
template <class Task>
constexpr int least_blocks =
    std::is_same_v<Task, flow::Projection<false>> || std::is_same_v<Task, flow::Projection<false, true>> ? 4
                                                                                                         : 2;

/// A kernel for cells of which some touch walls needs more registers, so a box without any gets one of its
/// own.
template <class Task, class Clear, class AtWalls>
__global__ void __launch_bounds__(patch_threads, least_blocks<Task>)
    operate_on_flow(const __grid_constant__ Task task, Patches patches, Maxima* total) {
  Maxima maxima;
  await_previous_kernel();
  patches.visit<1>(task.cells, blockIdx.x, [&](const Site& site) {
    prefetch_inputs<Clear>(task, site);
    // The form for walls suits any cell, so a warp never needs to take both.
    if (AtWalls::at_walls && __any_sync(__activemask(), !task.grid.is_clear(site.cell))) {
      task.template apply<AtWalls>(site, maxima);
    } else {
      task.template apply<Clear>(site, maxima);
    }
  });
  if constexpr (Task::traits.notes_maxima) {
#pragma unroll
    for (int kind = 0; kind < Maxima::kind_count; ++kind) maxima.of[kind].merge_warp_into(total->of[kind]);
  }
}

__global__ void hand_over(Maxima* total, Maxima* on_host) {
  await_previous_kernel();
  *on_host = *total;
  *total = {};
}

template <class Measured, class Form>
struct InForm : Measured {
  __device__ Sample operator()(const Site& site) const { return this->template sample<Form>(site); }
};

template <class Task>
Task limited_to(const Box& box, const Task& task) {
  return flow::on_cells(cells_in(box, task.cells.layout, {}), task);
}

class CudaFlowKernels final : public flow::FlowKernels {
 public:
  explicit CudaFlowKernels(const Queue& queue) : queue_(queue) {
    check(cudaMemsetAsync(total_.get(), 0, sizeof(Maxima), queue.stream.get()), "clearing memory");
  }

  void run(const flow::Variant& variant, const flow::Operation& operation) override {
    std::visit([&](const auto& task) { launch(variant, task); }, operation);
  }

  void run_together(const flow::Variant& variant, const flow::Momentum& momentum,
                    const flow::Divergence<>& divergence) override {
    const Box fused = fusible_cells(queue_, variant.precision, momentum);
    launch_around(variant, momentum, fused);
    if (!fused.empty())
      launch_fused_stage(queue_, variant.precision, limited_to(fused, momentum), divergence.solver);
    launch_around(variant, divergence, fused);
  }

  Maxima take_maxima() override {
    auto* const on_host = reinterpret_cast<Maxima*>(on_host_.get());
    Launcher<hand_over>::on(queue_).launch(queue_, 1, 1, 0, total(), on_host);
    queue_.wait();
    return *on_host;
  }

  Tally measure(const flow::Variant& variant, const flow::Measurement& measurement,
                const Tally& empty) override {
    return std::visit([&](const auto& one) { return measure_one(variant, one, empty); }, measurement);
  }

 private:
  Maxima* total() const { return reinterpret_cast<Maxima*>(total_.get()); }

  template <class Task>
  void launch(const flow::Variant& variant, const Task& task) const {
    if (task.cells.volume() == 0) return;
    variant.with_forms([&](auto clear, auto at_walls) { launch_in(clear, at_walls, task); });
  }

  template <class Task>
  void launch_around(const flow::Variant& variant, const Task& task, const Box& left_out) const {
    for (const Box& part : subtract(box_of(task.cells), left_out)) launch(variant, limited_to(part, task));
  }

  template <class Clear, class AtWalls, class Task>
  void launch_in(Clear /*clear*/, AtWalls /*at_walls*/, const Task& task) const {
    if constexpr (Task::traits.knows_walls) {
      if (!task.grid.is_clear(task.cells)) return launch_kernel<Clear, AtWalls>(task);
    }
    launch_kernel<Clear, Clear>(task);
  }

  template <class Clear, class AtWalls, class Task>
  void launch_kernel(const Task& task) const {
    constexpr int planes = 8;
    const Patches patches = Patches::of(task.cells, planes);
    Launcher<operate_on_flow<Task, Clear, AtWalls>>::on(queue_).launch(queue_, patches.count, patches.threads,
                                                                       0, task, patches, total());
  }

  template <class Measured>
  Tally measure_one(const flow::Variant& variant, const Measured& measured, const Tally& empty) const {
    return variant.with_forms([&](auto /*clear*/, auto at_walls) {
      return measure_on_device(queue_, InForm<Measured, decltype(at_walls)>{measured}, empty, tallies_);
    });
  }

  const Queue& queue_;
  Memory total_ = allocate(sizeof(Maxima), MemoryKind::device);
  Memory on_host_ = allocate(sizeof(Maxima), MemoryKind::staging);
  TallyMemory tallies_;
};

}  // namespace
}  // namespace halocline::cuda

std::unique_ptr<halocline::flow::FlowKernels> halocline::flow::FlowKernels::for_gpu(
    const cuda::Queue& queue) {
  return std::make_unique<cuda::CudaFlowKernels>(queue);
}
