#pragma once

#include <filesystem>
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
};

/// Ends every rank at once, without the collective clean-up that the others would never join.
[[noreturn]] void abort_all_ranks(ExitCode code);

/// Nothing if the MPI library can send and receive GPU memory. Otherwise what would make it do so.
std::optional<std::string> missing_for_cuda_aware_mpi();

inline bool mpi_is_cuda_aware() { return !missing_for_cuda_aware_mpi(); }

/// May be called before MPI is initialised.
std::string mpi_library_name();

std::string host_name();

/// Where MPI keeps the files behind shared windows.
std::filesystem::path shared_window_folder();

}  // namespace halocline
