#pragma once

#include <optional>

#include "io/case/case_request.hpp"
#include "io/console.hpp"
#include "io/output/folder_lock.hpp"
#include "io/output/run_folder.hpp"
#include "mpi/communicator.hpp"
#include "solver/run/problem.hpp"

namespace halocline {

/// What to do with a folder that already holds a run.
enum class ExistingRun { refuse, overwrite, resume };

/// Throws InputError if running the case would replace one of its inputs, or a run that `policy` keeps.
void check_output_folder(const Problem& problem, ExistingRun policy);

/// The folder to resume in, if that is not the case's own. A case that a run has written is resumed in that
/// run's folder, unless the request names a folder, or the case's own holds a run too. Not collective.
std::optional<std::filesystem::path> folder_to_resume(const CaseRequest& request, const RunSettings& setup,
                                                      Console& console);

/// Keeps other runs out of the case's output folder, for the lifetime of this object.
class FolderClaim {
 public:
  /// Collective. Creates and locks the folder, and with `overwrite` removes the earlier run's files.
  FolderClaim(const Communicator& communicator, const Problem& problem, ExistingRun policy, Console& console);

 private:
  std::optional<FolderLock> lock_;  ///< On the root.
};

}  // namespace halocline
