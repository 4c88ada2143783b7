#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/errors.hpp"

namespace halocline {

/// Throws an Error that names `action` unless an MPI call succeeded.
void check_mpi(int status, std::string_view action);

/// Keeps MPI initialised. Only the main thread may call MPI.
class MpiSession {
 public:
  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;

 private:
  std::string scratch_folder_;
};

/// Ends every rank at once, without the collective clean-up that the others would never join.
[[noreturn]] void abort_all_ranks(ExitCode code);

/// Whether mpirun, srun or the like started this process. May be called before MPI is initialised.
bool started_by_launcher();

/// A warning if Slurm allotted several tasks but this program runs as a single rank by mistake.
std::optional<std::string> missing_launcher_warning(int ranks);

/// Whether the MPI library can send and receive GPU memory.
bool mpi_is_cuda_aware();

std::string mpi_library_name();
std::string host_name();

}  // namespace halocline
