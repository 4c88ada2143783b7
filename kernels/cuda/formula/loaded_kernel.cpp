#include "kernels/cuda/formula/loaded_kernel.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include "core/errors.hpp"
#include "kernels/cuda/formula/compiler.hpp"
#include "kernels/cuda/formula/kernel_cache.hpp"
#include "kernels/cuda/formula/kernel_source.hpp"
#include "kernels/cuda/shared_library.hpp"

namespace halocline::cuda {
namespace {

/// The CUDA runtime can load compiled code only from version 12.8 on, so these are the driver's functions.
struct Driver {
  SharedLibrary library{{"libcuda.so.1"}};

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the member.
#define HALOCLINE_FROM_DRIVER(member, name) decltype(name)* member = library.function<decltype(name)>(#name)
  HALOCLINE_FROM_DRIVER(describe_error, cuGetErrorString);
  HALOCLINE_FROM_DRIVER(load_module, cuModuleLoadData);
  HALOCLINE_FROM_DRIVER(unload_module, cuModuleUnload);
  HALOCLINE_FROM_DRIVER(find_function, cuModuleGetFunction);
  HALOCLINE_FROM_DRIVER(set_attribute, cuFuncSetAttribute);
  HALOCLINE_FROM_DRIVER(find_occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor);
  HALOCLINE_FROM_DRIVER(launch, cuLaunchKernelEx);
#undef HALOCLINE_FROM_DRIVER

  static const Driver& loaded() {
    static const Driver driver;
    return driver;
  }

  void check(CUresult status, std::string_view action) const {
    if (status == CUDA_SUCCESS) return;
    const char* text = nullptr;
    throw Error(fmt::format("CUDA failed while {}: {}", action,
                            describe_error(status, &text) == CUDA_SUCCESS ? text : "an unknown error"));
  }
};

std::string code_for(const std::string& source, int architecture) {
  const KernelCache cache = KernelCache::of_user();
  const std::string key = compilation_key(source, architecture);
  if (std::optional<std::string> code = cache.find(key)) return std::move(*code);
  std::string code = compile_kernel(source, architecture);
  cache.keep(key, code);
  return code;
}

}  // namespace

LoadedKernel::LoadedKernel(const Queue& queue, const std::string& source, int threads, int shared_bytes)
    : queue_(queue),
      architecture_(10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
                    device_attribute(cudaDevAttrComputeCapabilityMinor)),
      threads_(threads),
      shared_bytes_(shared_bytes) {
  const Driver& driver = Driver::loaded();
  CUmodule module = nullptr;
  driver.check(driver.load_module(&module, code_for(source, architecture_).data()),
               "loading a compiled equation");
  module_.reset(module, [&driver, &queue](CUmodule released) {
    check_release(cudaStreamSynchronize(queue.stream.get()), "running a kernel");
    check_release(static_cast<cudaError_t>(driver.unload_module(released)), "unloading a compiled equation");
  });
  CUfunction function = nullptr;
  driver.check(driver.find_function(&function, module, generated_kernel_name), "finding a compiled equation");
  driver.check(driver.set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
               "raising a kernel's shared memory");
  driver.check(driver.find_occupancy(&resident_blocks_, function, threads, shared_bytes),
               "computing a kernel's occupancy");
  resident_blocks_ *= queue.multiprocessors;
  function_ = function;
}

/// As Launcher::launch.
void LoadedKernel::launch(int blocks, std::span<void*> arguments) const {
  CUlaunchAttribute early_launch{};
  early_launch.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early_launch.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig configuration{static_cast<unsigned>(blocks),
                                     1,
                                     1,
                                     static_cast<unsigned>(threads_),
                                     1,
                                     1,
                                     static_cast<unsigned>(shared_bytes_),
                                     queue_.stream.get(),
                                     &early_launch,
                                     architecture_ >= 90 ? 1U : 0U};
  const Driver& driver = Driver::loaded();
  driver.check(driver.launch(&configuration, static_cast<CUfunction>(function_), arguments.data(), nullptr),
               "launching a compiled equation");
}

}  // namespace halocline::cuda
