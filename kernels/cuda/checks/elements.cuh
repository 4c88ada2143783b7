#pragma once

#include "core/box.hpp"
#include "kernels/cuda/chunk.cuh"
#include "kernels/cuda/launcher.cuh"

namespace halocline::cuda {

inline constexpr int element_threads = 256;

__device__ inline Index thread_number() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Job>
__global__ void __launch_bounds__(element_threads) visit_elements(Job job, Index count) {
  join_chain();
  if (thread_number() < count) job(thread_number());
}

/// Calls `job(index)` with a thread for each index below `count`.
template <class Job>
void launch_elements(const Queue& queue, const Job& job, Index count) {
  Launcher<visit_elements<Job>>::on(queue).launch(queue, divide_up(count, element_threads), element_threads,
                                                  0, job, count);
}

}  // namespace halocline::cuda
