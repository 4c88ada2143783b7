#include "mpi/session.hpp"

#include <fmt/format.h>
#include <mpi.h>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace halocline {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

long number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
}

}  // namespace

void check_mpi(int status, std::string_view action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  const bool described = MPI_Error_string(status, text.data(), &length) == MPI_SUCCESS;
  throw Error(fmt::format("MPI failed while {}: {}", action, described ? text.data() : "unknown error"));
}

MpiSession::MpiSession() {
  if (!started_by_launcher()) {
    // Without a launcher, Open MPI 4 starts a daemon, which fails where ssh is absent, so the daemon is
    // turned off. All such processes on a node would then share one session directory, which the first to
    // exit removes. Each process therefore gets its own temporary folder.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    std::error_code ignored;
    std::string folder = std::filesystem::temp_directory_path(ignored) / "halocline.XXXXXX";
    if (mkdtemp(folder.data()) != nullptr)
      setenv("OMPI_MCA_orte_tmpdir_base", (scratch_folder_ = folder).c_str(), 0);
  }
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "starting");
  check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "setting its error handler");
}

MpiSession::~MpiSession() {
  if (MPI_Finalize() != MPI_SUCCESS) std::cerr << "warning: MPI failed while shutting down\n";
  std::error_code ignored;
  if (!scratch_folder_.empty()) std::filesystem::remove_all(scratch_folder_, ignored);
}

void abort_all_ranks(ExitCode code) {
  std::cout.flush();
  int ranks = 0;
  if (MPI_Comm_size(MPI_COMM_WORLD, &ranks) != MPI_SUCCESS || ranks > 1)
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(code));
  std::_Exit(static_cast<int>(code));
}

bool started_by_launcher() {
  return is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMIX_RANK") || is_set("PMI_RANK");
}

std::optional<std::string> missing_launcher_warning(int ranks) {
  const long tasks = number_in("SLURM_NTASKS");
  if (ranks > 1 || tasks <= 1 || started_by_launcher()) return {};
  return fmt::format(
      "this job has {} tasks, but the program was started without an MPI launcher and runs as one rank; "
      "start it with 'srun --mpi=pmix' or 'mpirun'",
      tasks);
}

bool mpi_is_cuda_aware() {
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  return number_in("MPICH_GPU_SUPPORT_ENABLED") == 1 || number_in("MV2_USE_CUDA") == 1;
#endif
}

std::string mpi_library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length), "asking for its version");
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check_mpi(MPI_Get_processor_name(name.data(), &length), "asking for the host's name");
  return name.data();
}

}  // namespace halocline
