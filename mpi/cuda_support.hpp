// Whether an MPI library can send and receive GPU memory. Each library has its own way to say so.
#pragma once

#include <optional>
#include <string>

namespace halocline {

/// What is known of the MPI library that this program uses.
struct MpiLibrary {
  std::string name;                  ///< As `mpi_library_name` gives it.
  bool declares_cuda = false;        ///< Its header says that it was built with CUDA. Only Open MPI's does.
  std::optional<bool> answers_cuda;  ///< What MPIX_Query_cuda_support returns, if the library has it.
  bool has_cray_transport = false;   ///< Cray's GPU transport library, libmpi_gtl, is loaded.
};

/// Nothing if the library takes GPU memory. Otherwise what would make it do so, such as "set NAME=1".
std::optional<std::string> missing_for_cuda(const MpiLibrary& library);

/// Cray MPICH aborts as it starts if MPICH_GPU_SUPPORT_ENABLED is 1, as sites set it, and the program was
/// linked without the GPU transport library. This turns the setting off in such a program, which can still
/// stage its halos through the host. Call it before MPI starts.
void drop_unusable_gpu_support(const MpiLibrary& library);

}  // namespace halocline
