#pragma once

#include <optional>

#include "core/case.hpp"
#include "io/console.hpp"
#include "io/folder_lock.hpp"
#include "io/run_folder.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// What to do with a folder that already holds a run.
enum class ExistingRun { refuse, overwrite, resume };

/// Throws InputError if running the case would destroy something that the user has not given up.
void check_output_folder(const Case& setup, ExistingRun policy);

/// Makes the case's output folder this run's own, for as long as it lives.
class FolderClaim {
 public:
  /// Collective. Creates and locks the folder, and with `overwrite` removes the earlier run's files.
  FolderClaim(const Communicator& communicator, const Case& setup, ExistingRun policy, Console& console);

 private:
  std::optional<FolderLock> lock_;  ///< On the root.
};

}  // namespace halocline
