#pragma once

#include "kernels/cuda/queue.hpp"
#include "kernels/fields/field_kernels.hpp"

namespace halocline::cuda {

std::unique_ptr<FieldKernels> make_field_kernels(const Queue& queue);

}  // namespace halocline::cuda
