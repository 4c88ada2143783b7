#pragma once

#include <cuda_runtime.h>

#include "kernels/cuda/queue.hpp"
#include "kernels/gpu.hpp"

namespace halocline::cuda {

/// Starts one kernel, with any amount of dynamic shared memory that the device allows.
template <auto Kernel>
class Launcher {
 public:
  /// A process never changes its device, so one static launcher for each kernel is enough.
  static const Launcher& on(const Queue& queue) {
    static const Launcher launcher(queue);
    return launcher;
  }

  /// How many thread blocks of this shape a multiprocessor holds at once; zero if it cannot run one.
  int resident_blocks(int threads, unsigned shared_bytes) const {
    if (shared_bytes > max_shared_bytes_) return 0;
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, Kernel, threads, shared_bytes),
          "computing a kernel's occupancy");
    return blocks;
  }

  KernelOccupancy occupancy(std::string name, int threads, unsigned shared_bytes) const {
    return {std::move(name), threads, registers_, shared_bytes, resident_blocks(threads, shared_bytes)};
  }

  template <class... Arguments>
  void launch(const Queue& queue, dim3 blocks, dim3 threads, unsigned shared_bytes,
              const Arguments&... arguments) const {
    cudaLaunchAttribute early_launch{};
    early_launch.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early_launch.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t configuration{
        blocks, threads, shared_bytes, queue.stream.get(), &early_launch, launches_early_ ? 1U : 0U};
    check(cudaLaunchKernelEx(&configuration, Kernel, arguments...), "launching a kernel");
  }

 private:
  explicit Launcher(const Queue& queue) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, Kernel), "loading a kernel");
    // Programmatic dependent launch needs a kernel that was compiled for sm_90 or later, since only then does
    // await_previous_kernel wait. The compiled target may be older than the GPU.
    launches_early_ = attributes.ptxVersion >= 90;
    registers_ = attributes.numRegs;
    max_shared_bytes_ = queue.shared_bytes_per_block - attributes.sharedSizeBytes;
    check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, max_shared_bytes_),
          "raising a kernel's shared memory");
  }

  bool launches_early_;
  int registers_;
  unsigned max_shared_bytes_;
};

}  // namespace halocline::cuda
