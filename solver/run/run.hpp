#pragma once

#include "core/stopwatch.hpp"
#include "solver/run/folder_claim.hpp"

namespace halocline {

struct RunOptions {
  ExistingRun existing = ExistingRun::refuse;
  std::optional<double> wall_time{};
  bool quiet = false;
  bool warm_up = false;
  Stopwatch since_launch{};
};

/// Collective. All that `halocline run` does with a problem, from placing the ranks to the summary.
ExitCode run_problem(const Problem& problem, const RunOptions& options, const Communicator& world);

}  // namespace halocline
