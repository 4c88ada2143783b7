// Checked calls and owning handles for the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>

#include "kernels/memory.hpp"

namespace halocline::cuda {

/// Throws an Error that names `action` unless the call succeeded.
void check(cudaError_t status, std::string_view action);

/// For destructors, which cannot throw: prints a warning, unless an earlier error is unwinding the stack.
void check_release(cudaError_t status, std::string_view action) noexcept;

struct HandleReleaser {
  void operator()(cudaStream_t stream) const {
    check_release(cudaStreamDestroy(stream), "destroying a stream");
  }
  void operator()(cudaEvent_t event) const { check_release(cudaEventDestroy(event), "destroying an event"); }
};

using Stream = std::unique_ptr<CUstream_st, HandleReleaser>;
using Event = std::unique_ptr<CUevent_st, HandleReleaser>;

Stream make_stream();
Event make_event(unsigned flags = cudaEventDisableTiming);
Memory allocate(std::size_t bytes, MemoryKind kind);
Memory adopt_device_memory(void* address);

void record(const Event& event, cudaStream_t stream);

/// An attribute of the device that this process is bound to.
int device_attribute(cudaDeviceAttr attribute);

}  // namespace halocline::cuda
