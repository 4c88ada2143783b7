#pragma once

#include "kernels/cuda/queue.hpp"
#include "kernels/fields/field_kernels.hpp"

namespace halocline::cuda {

void launch_copies(const Queue& queue, std::span<const BoxCopy> copies);

}  // namespace halocline::cuda
