// Stands in for kernels/cuda in a build without the CUDA toolkit.
#include "core/errors.hpp"
#include "kernels/gpu.hpp"

namespace halocline {
namespace {

constexpr const char* built_without_cuda = "this program was built without CUDA";

}  // namespace

GpuInventory find_gpus() { return {.gpus = {}, .why_none = built_without_cuda}; }

void bind_to_gpu(int /*device*/) { throw Error(built_without_cuda); }

std::string bound_gpu_uuid() { throw Error(built_without_cuda); }

std::string export_gpu_memory(const Memory& /*memory*/) { throw Error(built_without_cuda); }

Memory import_gpu_memory(const std::string& /*handle*/) { throw Error(built_without_cuda); }

std::size_t free_gpu_bytes() { throw Error(built_without_cuda); }

std::unique_ptr<Backend> make_gpu_backend() { throw Error(built_without_cuda); }

std::vector<KernelOccupancy> solver_occupancy() { throw Error(built_without_cuda); }

ProfilerRange::ProfilerRange(const char* /*name*/) {}

ProfilerRange::~ProfilerRange() = default;

}  // namespace halocline
