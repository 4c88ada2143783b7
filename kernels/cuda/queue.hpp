#pragma once

#include "kernels/cuda/runtime.hpp"

namespace halocline::cuda {

/// A stream for kernels, with the device properties that their launch configurations depend on.
struct Queue {
  Stream stream = make_stream();
  int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
  int shared_bytes_per_block = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);

  void wait() const { check(cudaStreamSynchronize(stream.get()), "running a kernel"); }
};

}  // namespace halocline::cuda
