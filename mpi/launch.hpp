// What the environment says about how this process was started. Nothing here calls MPI.
#pragma once

#include <optional>
#include <string>

namespace halocline {

/// Whether mpirun, srun or the like has given this process a rank.
bool started_by_launcher();

/// Throws InputError if this process, which runs as a single rank, is one of several that a launcher started
/// together. That happens when the launcher and the MPI library have no protocol in common.
void require_launched_alone(const std::string& mpi_library);

/// A warning if Slurm allotted several tasks but this program runs as a single rank by mistake.
std::optional<std::string> missing_launcher_warning(int ranks);

}  // namespace halocline
