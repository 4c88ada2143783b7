#pragma once

#include "io/console.hpp"
#include "io/process.hpp"
#include "study/study.hpp"

namespace halocline {

inline constexpr const char* default_launcher = "mpirun -np {ranks}";

/// A launcher's words, with {ranks} replaced. Throws InputError if it has no {ranks}.
Words launcher_for(const std::string& launcher, int ranks);

/// Runs what the study still lacks, one run at a time, or with `dry_run` prints the commands. A point that
/// fails is given up, and the others go on. Returns whether every run succeeded.
bool run_locally(const StudyFolder& folder, const Study& study, const std::string& launcher, bool dry_run,
                 Console& console);

}  // namespace halocline
