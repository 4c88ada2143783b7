#include "mpi/cuda_support.hpp"

#include <cstdlib>

#include "core/host.hpp"
#include "core/text.hpp"

namespace halocline {
namespace {

constexpr const char* cray_gpu_switch = "MPICH_GPU_SUPPORT_ENABLED";

bool is_named(const MpiLibrary& library, std::string_view word) {
  return lower_case(library.name).find(word) != std::string::npos;
}

bool is_switched_on(const char* variable) { return number_in_environment(variable) == 1; }

std::optional<std::string> unless(bool supported, const char* remedy) {
  return supported ? std::nullopt : std::optional<std::string>(remedy);
}

}  // namespace

std::optional<std::string> missing_for_cuda(const MpiLibrary& library) {
  if (is_named(library, "cray")) {
    if (!library.has_cray_transport)
      return "load the craype-accel-nvidia module for your card, and build again with the cc and CC wrappers";
    return unless(is_switched_on(cray_gpu_switch), "set MPICH_GPU_SUPPORT_ENABLED=1");
  }
  if (library.answers_cuda == true) return {};
  if (library.declares_cuda) return "set OMPI_MCA_opal_cuda_support=true";
  if (is_named(library, "mvapich")) {
    return unless(is_switched_on("MVP_ENABLE_GPU") || is_switched_on("MV2_USE_CUDA"),
                  "set MVP_ENABLE_GPU=1 (MV2_USE_CUDA=1 for MVAPICH2) with a build of it for GPUs");
  }
  // A library that cannot be asked is taken at the user's word.
  return unless(!library.answers_cuda && (is_switched_on(cray_gpu_switch) || is_switched_on("MV2_USE_CUDA")),
                "build against a CUDA-aware MPI");
}

void drop_unusable_gpu_support(const MpiLibrary& library) {
  if (is_named(library, "cray") && !library.has_cray_transport) setenv(cray_gpu_switch, "0", 1);
}

}  // namespace halocline
