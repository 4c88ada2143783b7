// The stages in which a fused kernel takes a Smoothing. Each works one plane behind the stage before it.
#pragma once

#include "kernels/cuda/threads.cuh"
#include "kernels/elliptic/level_forms.hpp"

namespace halocline::cuda {

inline constexpr int smoothing_stages = elliptic::sweep_count;

/// Each stage takes over the plane of the one before it.
__device__ __forceinline__ void pass_planes_on(int (&planes)[smoothing_stages], int newest) {
#pragma unroll
  for (int stage = smoothing_stages - 1; stage > 0; --stage) planes[stage] = planes[stage - 1];
  planes[0] = newest;
}

/// The first sweep on the way down needs no neighbours, and so no stage.
__device__ __forceinline__ float first_sweep(const elliptic::SweepWeights& weights,
                                             const elliptic::SmoothingStencil& stencil, float load) {
  return elliptic::relaxed(0.0F, load, weights[0], stencil.inverse_diagonal);
}

/// On the way down, the last stage gives the residual.
template <bool GoesUp>
__device__ __forceinline__ float smoothing_stage(int stage, const elliptic::SweepWeights& weights,
                                                 const elliptic::SmoothingStencil& stencil, float load,
                                                 const elliptic::CellValues<float>& values) {
  const float residual = stencil.residual(load, values);
  if (!GoesUp && stage == smoothing_stages - 1) return residual;
  return elliptic::relaxed(values.centre, residual, weights[GoesUp ? stage : stage + 1],
                           stencil.inverse_diagonal);
}

}  // namespace halocline::cuda
