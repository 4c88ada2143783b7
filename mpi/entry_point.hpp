// Runs a command, and turns its exceptions into a message and an exit code. A launch that has split into
// separate programs of one rank is refused.
#pragma once

#include <functional>

#include "mpi/communicator.hpp"

namespace halocline {

/// Prints a failure on standard error, and returns the code to exit with.
ExitCode report_failure(const std::exception& failure, const std::string& origin = "");

/// Starts MPI and runs `work`. A SharedError is printed once, and any other error aborts the job.
ExitCode on_all_ranks(const std::function<ExitCode(const Communicator&)>& work);

/// Runs `work` on the root alone. Without a launcher, this does not start MPI.
ExitCode on_one_rank(const std::function<ExitCode()>& work);

}  // namespace halocline
