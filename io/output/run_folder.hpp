#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "core/box.hpp"

namespace halocline {

/// The first line of the case that a run writes into its folder.
inline constexpr std::string_view written_case_header = "# The case as Halocline ran it.\n";

// The suffixes of the files that a run sets aside. No run reads or removes these.
inline constexpr std::string_view damaged_suffix = ".damaged";
inline constexpr std::string_view edited_suffix = ".edited";
inline constexpr std::string_view superseded_suffix = ".superseded";

/// The names of the files in a run's output folder.
class RunFolder {
 public:
  using NumberedFiles = std::map<Index, std::filesystem::path>;

  explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path case_file() const { return path_ / "case.yaml"; }
  std::filesystem::path history() const { return path_ / "history.csv"; }
  std::filesystem::path history_spare() const { return path_ / ".history.spare"; }
  std::filesystem::path summary() const { return path_ / "summary.json"; }
  std::filesystem::path series() const { return path_ / "snapshots.xdmf"; }
  std::filesystem::path snapshot(Index number) const;
  std::filesystem::path checkpoint(Index step) const;

  /// The number in a file name, if it is that of a snapshot.
  static std::optional<Index> snapshot_number(std::string_view name);

  /// The complete files that the folder holds now. Snapshots are keyed by number, and checkpoints by step.
  NumberedFiles snapshots() const;
  NumberedFiles checkpoints() const;

  /// The files in the folder whose names are those of a run's outputs, unfinished ones included. The
  /// history's spare copy is not among them, since it is what `rm DIR/*` leaves of a run.
  std::vector<std::filesystem::path> run_files() const;

  /// Removes what a killed run was in the middle of writing.
  void remove_unfinished_files() const;

 private:
  std::vector<std::filesystem::path> entries() const;
  NumberedFiles numbered(std::string_view prefix) const;

  std::filesystem::path path_;
};

}  // namespace halocline
