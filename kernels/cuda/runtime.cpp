#include "kernels/cuda/runtime.hpp"

#include <fmt/format.h>

#include <exception>
#include <iostream>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace halocline::cuda {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, in case the caller can do without what failed.
  const bool wrong_build =
      status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion;
  throw Error(fmt::format("CUDA failed while {}: {}{}", action, cudaGetErrorString(status),
                          wrong_build ? "; rebuild with this card in CMAKE_CUDA_ARCHITECTURES" : ""));
}

void check_release(cudaError_t status, std::string_view action) noexcept {
  if (status == cudaSuccess || std::uncaught_exceptions() > 0) return;
  std::cerr << "warning: CUDA failed while " << action << ": " << cudaGetErrorString(status) << '\n';
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return Event(event);
}

Memory adopt_device_memory(void* address) {
  return {static_cast<std::byte*>(address),
          [](std::byte* memory) { check_release(cudaFree(memory), "freeing GPU memory"); }};
}

Memory allocate(std::size_t bytes, MemoryKind kind) {
  void* address = nullptr;
  const std::string size = format_bytes(static_cast<double>(bytes));
  if (kind == MemoryKind::device) {
    check(cudaMalloc(&address, bytes), fmt::format("allocating {} on the GPU", size));
    return adopt_device_memory(address);
  }
  check(cudaHostAlloc(&address, bytes, cudaHostAllocMapped), fmt::format("pinning {} on the host", size));
  return {static_cast<std::byte*>(address),
          [](std::byte* memory) { check_release(cudaFreeHost(memory), "freeing pinned memory"); }};
}

void record(const Event& event, cudaStream_t stream) {
  check(cudaEventRecord(event.get(), stream), "recording an event");
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "asking for the current device");
  check(cudaDeviceGetAttribute(&value, attribute, device), "reading a device attribute");
  return value;
}

}  // namespace halocline::cuda
