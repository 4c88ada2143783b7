#include "kernels/gpu.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include "kernels/cuda/runtime.hpp"

namespace halocline {
namespace {

/// As nvidia-smi prints it.
std::string format_uuid(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

GpuDescription describe_gpu(int device) {
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, device), "reading a GPU's properties");
  return {.name = properties.name,
          .uuid = format_uuid(properties.uuid),
          .major_version = properties.major,
          .minor_version = properties.minor,
          .multiprocessors = properties.multiProcessorCount,
          .memory_bytes = properties.totalGlobalMem,
          .threads_per_block = properties.maxThreadsPerBlock,
          .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
          .registers_per_multiprocessor = properties.regsPerMultiprocessor,
          .shared_bytes_per_multiprocessor = properties.sharedMemPerMultiprocessor};
}

}  // namespace

GpuInventory find_gpus() {
  GpuInventory inventory;
  int driver_version = 0;
  cuda::check(cudaDriverGetVersion(&driver_version), "looking for the driver");
  if (driver_version == 0) return {.gpus = {}, .why_none = "no NVIDIA driver is installed"};
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return {.gpus = {}, .why_none = cudaGetErrorString(status)};
  for (int device = 0; device < count; ++device) inventory.gpus.push_back(describe_gpu(device));
  return inventory;
}

void bind_to_gpu(int device) {
  cuda::check(cudaSetDevice(device), fmt::format("binding to GPU {}", device));
  // By default, CUDA reserves 1 KiB of stack for every thread that the GPU can hold. A limit of zero frees
  // that memory, and the driver still grows the stack for a kernel that needs one.
  cuda::check(cudaDeviceSetLimit(cudaLimitStackSize, 0), "trimming the GPU's stacks");
}

std::string bound_gpu_uuid() {
  int device = 0;
  cuda::check(cudaGetDevice(&device), "asking for the current device");
  return describe_gpu(device).uuid;
}

std::string export_gpu_memory(const Memory& memory) {
  cudaIpcMemHandle_t handle{};
  cuda::check(cudaIpcGetMemHandle(&handle, memory.get()), "sharing GPU memory");
  return {handle.reserved, sizeof handle.reserved};
}

Memory import_gpu_memory(const std::string& handle) {
  cudaIpcMemHandle_t exported{};
  handle.copy(exported.reserved, sizeof exported.reserved);
  void* address = nullptr;
  cuda::check(cudaIpcOpenMemHandle(&address, exported, cudaIpcMemLazyEnablePeerAccess),
              "opening another rank's GPU memory");
  return {static_cast<std::byte*>(address), [](std::byte* opened) {
            cuda::check_release(cudaIpcCloseMemHandle(opened), "closing another rank's GPU memory");
          }};
}

std::size_t free_gpu_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return free;
}

ProfilerRange::ProfilerRange(const char* name) { nvtxRangePushA(name); }

ProfilerRange::~ProfilerRange() { nvtxRangePop(); }

}  // namespace halocline
