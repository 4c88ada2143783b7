#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/threads.cuh"
#include "kernels/cuda/transport/launches.hpp"

namespace halocline::cuda {
namespace {

constexpr int surface_threads = 128;

template <class Real>
__global__ void __launch_bounds__(surface_threads) update_surface_cells(SurfaceUpdate update) {
  const Index number = Index{blockIdx.x} * surface_threads + threadIdx.x;
  await_previous_kernel();
  if (number < update.count) update.apply<Real>(number);
}

}  // namespace

void launch_surface_update(const Queue& queue, const SurfaceUpdate& update) {
  with_real_type(update.source.precision, [&](auto real) {
    Launcher<update_surface_cells<decltype(real)>>::on(queue).launch(
        queue, divide_up(update.count, surface_threads), surface_threads, 0, update);
  });
}

}  // namespace halocline::cuda
