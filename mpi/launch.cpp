#include "mpi/launch.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/errors.hpp"
#include "core/host.hpp"

namespace halocline {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

bool runs_alone_on_purpose() { return number_in_environment("HALOCLINE_INDEPENDENT") == 1; }

/// `srun --pty` gives the terminal to its first task, and what is typed there runs in that task alone.
bool typed_at_slurm_terminal() {
  return is_set("SLURM_PTY_PORT") && number_in_environment("SLURM_PROCID") == 0 && !started_by_launcher();
}

/// How many processes were started together with this one, itself included, if the launcher says.
std::optional<int> launched_processes() {
  if (typed_at_slurm_terminal()) return {};
  // Slurm's variable comes last, since mpirun may itself run in a task of srun.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::optional<int> count = number_in_environment(variable)) return count;
  }
  return {};
}

/// Slurm 23.02.0 to 23.02.4 mostly leave SLURM_NTASKS unset in a job that gives only --ntasks-per-node.
int tasks_of_slurm_job() {
  return number_in_environment("SLURM_NTASKS")
      .value_or(number_in_environment("SLURM_NTASKS_PER_NODE").value_or(0) *
                number_in_environment("SLURM_JOB_NUM_NODES").value_or(1));
}

}  // namespace

bool started_by_launcher() {
  return is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMIX_RANK") || is_set("PMI_RANK");
}

void require_launched_alone(const std::string& mpi_library) {
  const int processes = launched_processes().value_or(1);
  if (processes <= 1 || runs_alone_on_purpose()) return;
  throw InputError(fmt::format(
      "the launcher started {} separate programs of one rank each, because it does not suit this program's "
      "MPI library ({}). Use that library's own mpirun, or srun with --mpi=pmix for Open MPI, --mpi=pmi2 for "
      "MPICH, MVAPICH and Intel MPI, or --mpi=cray_shasta for Cray MPICH. If separate programs are what you "
      "want, set HALOCLINE_INDEPENDENT=1",
      processes, mpi_library));
}

std::optional<std::string> missing_launcher_warning(int ranks) {
  const int tasks = tasks_of_slurm_job();
  if (ranks > 1 || tasks <= 1 || started_by_launcher() || runs_alone_on_purpose()) return {};
  return fmt::format(
      "this job has {} tasks, but the program was started without an MPI launcher and runs as one rank; "
      "start it with srun or mpirun",
      tasks);
}

}  // namespace halocline
