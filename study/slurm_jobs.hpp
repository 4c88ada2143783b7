#pragma once

#include "io/console.hpp"
#include "io/process.hpp"
#include "study/study.hpp"

namespace halocline {

struct SlurmRequest {
  Words options;                        ///< For sbatch.
  std::optional<std::string> launcher;  ///< Replaces the launcher that the job script would use.
  bool dry_run = false;
};

/// Submits a job for each point that is neither finished nor in the queue, one for the calibration, and
/// one that builds the report when they have all ended. With `dry_run`, prints the commands. Throws Error if
/// Slurm refuses a job, but only after it has submitted the others.
void submit_to_slurm(const StudyFolder& folder, const Study& study, const SlurmRequest& request,
                     Console& console);

}  // namespace halocline
