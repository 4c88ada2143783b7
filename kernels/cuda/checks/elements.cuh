#pragma once

#include "kernels/cuda/threads.cuh"

namespace halocline::cuda {

inline constexpr int element_threads = 256;

__device__ inline Index thread_number() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Job>
__global__ void __launch_bounds__(element_threads) visit_elements(Job job, Index count) {
  await_previous_kernel();
  if (thread_number() < count) job(thread_number());
}

}  // namespace halocline::cuda
