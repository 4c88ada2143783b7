// The verification kernels on the GPU.
#pragma once

#include "kernels/checks/check_kernels.hpp"
#include "kernels/cuda/queue.hpp"

namespace halocline::cuda {

void launch_sum(const Queue& queue, const VectorSum& job, VectorMapping mapping);
void launch_greyscale(const Queue& queue, const Greyscale& job);
void launch_blur(const Queue& queue, const Blur& job);

template <class Value>
void launch_distances(const Queue& queue, const Distances<Value>& job);

/// `variant` must not be MatmulVariant::library, which the class Cublas handles.
template <class Real>
void launch_product(const Queue& queue, const Product<Real>& job, MatmulVariant variant);

}  // namespace halocline::cuda
