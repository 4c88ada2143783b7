// What all kernels share: warp constants, the ordering between launches, reductions and prefetching.
#pragma once

#include "core/index.hpp"

namespace halocline::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xFFFFFFFFU;

/// Every kernel calls this before it touches global memory. From sm_90 on, a kernel may start while the one
/// before it still runs (programmatic dependent launch), which hides the gap between them. This lets the next
/// kernel start, and then waits for the results of the previous one.
__device__ __forceinline__ void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  // As PTX, since NVRTC lacks cudaTriggerProgrammaticLaunchCompletion and cudaGridDependencySynchronize.
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Merges the partial results of a thread block's threads into the first. `count` must be a power of two.
template <class Partial>
__device__ __forceinline__ void merge_over_thread_block(Partial* partials, unsigned thread, unsigned count) {
  for (unsigned half = count / 2; half > 0; half /= 2) {
    __syncthreads();
    if (thread < half) partials[thread].merge(partials[thread + half]);
  }
}

/// Starts to bring a value from global memory into the L2 cache.
template <class Value>
__device__ __forceinline__ void prefetch(const Value* value) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(value));
}

}  // namespace halocline::cuda
