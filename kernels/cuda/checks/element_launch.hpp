#pragma once

#include "kernels/cuda/checks/elements.cuh"
#include "kernels/cuda/launcher.hpp"

namespace halocline::cuda {

/// Calls `job(index)` with a thread for each index below `count`.
template <class Job>
void launch_elements(const Queue& queue, const Job& job, Index count) {
  Launcher<visit_elements<Job>>::on(queue).launch(queue, divide_up(count, element_threads), element_threads,
                                                  0, job, count);
}

}  // namespace halocline::cuda
