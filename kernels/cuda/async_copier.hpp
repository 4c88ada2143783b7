#pragma once

#include "kernels/async_copier.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halocline::cuda {

/// The copier has a stream for each direction and uses the GPU's copy engines, so it does not slow the
/// kernels of `queue`.
std::unique_ptr<AsyncCopier> make_async_copier(cudaStream_t queue);

}  // namespace halocline::cuda
