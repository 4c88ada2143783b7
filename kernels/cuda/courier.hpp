#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/runtime.hpp"

namespace halocline::cuda {

/// A courier that uses the copy engines, one stream each way, and so takes nothing from `queue`'s kernels.
std::unique_ptr<Courier> make_courier(cudaStream_t queue, std::size_t messages);

}  // namespace halocline::cuda
