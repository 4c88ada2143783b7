#include "mpi/session.hpp"

#include <fmt/format.h>
#include <mpi.h>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <link.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <regex>

#include "mpi/cuda_support.hpp"
#include "mpi/launch.hpp"

namespace halocline {
namespace {

constexpr const char* window_folder_variable = "OMPI_MCA_osc_sm_backing_directory";

/// Open MPI's temporary folder, in a process without a launcher. Otherwise it is empty.
std::string scratch_folder;

void remove_scratch_folder() {
  std::error_code ignored;
  if (!scratch_folder.empty()) std::filesystem::remove_all(scratch_folder, ignored);
}

bool has_loaded_cray_transport() {
  const auto is_transport = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
    return std::string_view(library->dlpi_name).find("libmpi_gtl") == std::string_view::npos ? 0 : 1;
  };
  return dl_iterate_phdr(is_transport, nullptr) != 0;
}

/// What can be known of the library before it is initialised.
MpiLibrary inspect_library() {
  MpiLibrary library;
  library.name = mpi_library_name();
#ifdef MPIX_CUDA_AWARE_SUPPORT
  library.declares_cuda = MPIX_CUDA_AWARE_SUPPORT != 0;
#endif
  library.has_cray_transport = has_loaded_cray_transport();
  return library;
}

/// One process needs no network, and Open MPI takes 0.2 s to look for one. The choice is undone afterwards,
/// so that no job which this process starts inherits it.
void start_mpi() {
  constexpr const char* messaging_variable = "OMPI_MCA_pml";
  const bool skips_networks = !started_by_launcher() && std::getenv(messaging_variable) == nullptr;
  if (skips_networks) setenv(messaging_variable, "ob1", 0);
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "starting");
  if (skips_networks) unsetenv(messaging_variable);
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
      setenv("OMPI_MCA_orte_tmpdir_base", (scratch_folder = folder).c_str(), 0);
  }
  // Open MPI must use the folder whose space is checked, and not one that a file of settings names.
  setenv(window_folder_variable, shared_window_folder().c_str(), 0);
  drop_unusable_gpu_support(inspect_library());
  start_mpi();
  check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "setting its error handler");
}

MpiSession::~MpiSession() {
  if (MPI_Finalize() != MPI_SUCCESS) std::cerr << "warning: MPI failed while shutting down\n";
  remove_scratch_folder();
}

void abort_all_ranks(ExitCode code) {
  std::cout.flush();
  remove_scratch_folder();
  int ranks = 0;
  if (MPI_Comm_size(MPI_COMM_WORLD, &ranks) != MPI_SUCCESS || ranks > 1)
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(code));
  std::_Exit(static_cast<int>(code));
}

std::optional<std::string> missing_for_cuda_aware_mpi() {
  MpiLibrary library = inspect_library();
#ifdef HALOCLINE_MPI_HAS_CUDA_QUERY
  library.answers_cuda = MPIX_Query_cuda_support() == 1;
#endif
  return missing_for_cuda(library);
}

std::string mpi_library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length), "asking for its version");
  const std::string version = text.data();
  // MPICH and its relatives pad their first line with tabs and spaces.
  return std::regex_replace(version.substr(0, version.find_first_of(",\n")), std::regex(R"(\s+)"), " ");
}

std::filesystem::path shared_window_folder() {
  const char* const chosen = std::getenv(window_folder_variable);
  return chosen != nullptr ? chosen : "/dev/shm";
}

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check_mpi(MPI_Get_processor_name(name.data(), &length), "asking for the host's name");
  return name.data();
}

}  // namespace halocline
