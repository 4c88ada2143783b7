// The CUDA back end as the rest of the program sees it. A build without CUDA finds no GPUs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/backend.hpp"

namespace halocline {

struct GpuDescription {
  std::string name;
  std::string uuid;  ///< Tells cards apart even when every rank sees its own as device 0.
  int major_version = 0;
  int minor_version = 0;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  int threads_per_block = 0;
  int threads_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  std::size_t shared_bytes_per_multiprocessor = 0;
};

struct GpuInventory {
  std::vector<GpuDescription> gpus;  ///< Those visible to this process, by device number.
  std::string why_none;
};

GpuInventory find_gpus();

/// Binds this process to a device. The functions below act on that device.
void bind_to_gpu(int device);

std::string bound_gpu_uuid();
std::size_t free_gpu_bytes();
std::unique_ptr<Backend> make_gpu_backend();

/// A handle, as opaque bytes, with which another process of this node can open device memory (CUDA IPC).
std::string export_gpu_memory(const Memory& memory);

/// Throws an Error if this process's device cannot reach the memory.
Memory import_gpu_memory(const std::string& handle);

/// How one of the solver's kernels fills a multiprocessor.
struct KernelOccupancy {
  std::string name;
  int threads = 0;
  int registers = 0;  ///< For each thread.
  std::size_t shared_bytes = 0;
  int resident_blocks = 0;
};

/// The occupancy of the strip, tile and column kernels for plain diffusion, in both precisions.
std::vector<KernelOccupancy> solver_occupancy();

/// An NVTX range: while it lives, NVIDIA's profilers show the host's work under its name.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name);
  ~ProfilerRange();
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

}  // namespace halocline
