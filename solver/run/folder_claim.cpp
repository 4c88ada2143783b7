#include "solver/run/folder_claim.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/files.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

bool is_written_case(const fs::path& file) {
  return read_file(file, written_case_header.size()) == written_case_header;
}

bool names_folder(const CaseRequest& request) {
  return request.output || std::ranges::any_of(request.overrides, [](const std::string& assignment) {
           return assignment.starts_with("output") && assignment.find("directory") != std::string::npos;
         });
}

bool is_input(const fs::path& file, const Problem& problem, ExistingRun policy) {
  for (const fs::path& input : problem.settings().input_files) {
    if (same_file(file, input)) return true;
  }
  if (!same_file(file, problem.settings().file)) return false;
  // A run may be resumed from the copy of the case that it wrote.
  return policy != ExistingRun::resume || !is_written_case(file);
}

/// The existing files that a new run would replace: those of the run that the folder holds, and those with
/// names that this case would write.
std::set<fs::path> files_at_stake(const RunSettings& setup) {
  const RunFolder folder(setup.output.directory);
  std::vector<fs::path> files = folder.run_files(setup.output);
  std::optional<OutputSettings> earlier;
  try {
    earlier = read_output_settings(read_file(folder.case_file(), max_case_bytes + 1));
  } catch (const FileError&) {
    earlier.reset();
  }
  if (earlier) std::ranges::copy(folder.run_files(*earlier), std::back_inserter(files));
  return {files.begin(), files.end()};
}

}  // namespace

void check_output_folder(const Problem& problem, ExistingRun policy) {
  const RunFolder folder(problem.settings().output.directory);
  const std::set<fs::path> files = files_at_stake(problem.settings());
  for (const fs::path& file : files) {
    if (!is_input(file, problem, policy)) continue;
    throw InputError(fmt::format(
        "'{}' is an input of this case, and the run would replace it; choose another folder with --output",
        file.string()));
  }
  if (policy == ExistingRun::resume && files == std::set{folder.case_file()} &&
      !is_written_case(folder.case_file())) {
    throw InputError(fmt::format(
        "'{}' was not written by a run, and this run would replace it; choose another folder with --output",
        folder.case_file().string()));
  }
  if (policy == ExistingRun::refuse && !files.empty()) {
    throw InputError(
        fmt::format("'{}' already holds a run; continue it with --resume, replace it with --overwrite, "
                    "or choose another folder with --output",
                    folder.path().string()));
  }
}

std::optional<fs::path> folder_to_resume(const CaseRequest& request, const RunSettings& setup,
                                         Console& console) {
  const RunFolder beside(request.file.has_parent_path() ? request.file.parent_path() : ".");
  const RunFolder own(setup.output.directory);
  if (names_folder(request) || request.file.filename() != beside.case_file().filename()) return {};
  const bool is_beside_run = beside.run_files().size() > 1;
  if (!is_beside_run || same_file(beside.path(), own.path())) return {};
  const bool is_written = is_written_case(request.file);
  if (is_written && own.run_files().empty()) return beside.path();
  console.warn(fmt::format(
      "this run is in '{0}', though '{1}' holds one too; to continue that one, {2}add --output '{1}'",
      own.path().string(), beside.path().string(), is_written ? "" : "move the case out of it and "));
  return {};
}

FolderClaim::FolderClaim(const Communicator& communicator, const Problem& problem, ExistingRun policy,
                         Console& console) {
  communicator.on_root([&] {
    const RunFolder folder(problem.settings().output.directory);
    make_folder(folder.path());
    if (!lock_.emplace(folder.path()).enforced()) {
      console.warn(
          fmt::format("'{}' is on a file system without locks, so a second run there would go unnoticed",
                      folder.path().string()));
    }
    // Checked again under the lock, since another run may have written here after the first check.
    check_output_folder(problem, policy);
    if (policy != ExistingRun::overwrite) return;
    // These two are removed first, so that a kill cannot leave them describing files that are gone.
    fs::remove(folder.summary());
    fs::remove(folder.series());
    for (const fs::path& file : files_at_stake(problem.settings())) fs::remove(file);
  });
}

}  // namespace halocline
