// Copies from global to shared memory that go on while a thread computes.
#pragma once

#include "kernels/cuda/chunk.cuh"

namespace halocline::cuda {

/// This is a predicated PTX instruction. Written with `if`, it would become a branch, across which the
/// compiler does not move arithmetic.
template <class Real>
__device__ __forceinline__ void copy_async_if(bool condition, Chunk<Real>* shared, const Real* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p cp.async.cg.shared.global [%1], [%2], 16; }" ::"r"(
                   int{condition}),
               "r"(static_cast<unsigned>(__cvta_generic_to_shared(shared))), "l"(global));
#else
  if (condition) *shared = *reinterpret_cast<const Chunk<Real>*>(global);
#endif
}

template <class Real>
__device__ __forceinline__ void copy_async(Chunk<Real>* shared, const Real* global) {
  copy_async_if(true, shared, global);
}

/// The same for a single value.
template <class Value>
__device__ __forceinline__ void copy_value_async(Value* shared, const Value* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global), "n"(sizeof(Value))
               : "memory");
#else
  *shared = *global;
#endif
}

/// Waits for all of this thread's asynchronous copies.
__device__ __forceinline__ void await_async_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace halocline::cuda
