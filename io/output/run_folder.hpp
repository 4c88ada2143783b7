#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "core/output_settings.hpp"

namespace halocline {

/// The first line of the case that a run writes into its folder.
inline constexpr std::string_view written_case_header = "# The case as Halocline ran it.\n";

// The suffixes of the files that a run sets aside. Later runs neither read nor remove them. HistoryFile
// removes its own superseded copy once it has repeated all the rows.
inline constexpr std::string_view damaged_suffix = ".damaged";
inline constexpr std::string_view edited_suffix = ".edited";
inline constexpr std::string_view superseded_suffix = ".superseded";

/// The names of the files of a time series: the snapshots, or one slice.
class SeriesNames {
 public:
  SeriesNames(std::filesystem::path folder, std::string prefix, std::string index, std::string noun)
      : folder_(std::move(folder)),
        prefix_(std::move(prefix)),
        index_(std::move(index)),
        noun_(std::move(noun)) {}

  const std::string& prefix() const { return prefix_; }
  const std::string& noun() const { return noun_; }
  std::filesystem::path file(Index number) const;

  /// The XDMF file that lists them.
  std::filesystem::path index() const { return folder_ / index_; }

 private:
  std::filesystem::path folder_;
  std::string prefix_;
  std::string index_;
  std::string noun_;
};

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
  std::filesystem::path units() const { return path_ / "units.json"; }
  std::filesystem::path average() const { return path_ / "average.h5"; }
  std::filesystem::path average_index() const { return path_ / "average.xdmf"; }
  std::filesystem::path line(const SampledLine& line) const { return path_ / ("line_" + line.name + ".csv"); }
  SeriesNames slice_names(const Slice& slice) const;
  SeriesNames snapshot_names() const;
  std::filesystem::path series() const { return snapshot_names().index(); }
  std::filesystem::path snapshot(Index number) const { return snapshot_names().file(number); }
  std::filesystem::path checkpoint(Index step) const;

  /// The number in a file name, if it is that of a snapshot.
  static std::optional<Index> snapshot_number(std::string_view name);

  /// The complete files that the folder holds now. Snapshots are keyed by number, and checkpoints by step.
  NumberedFiles snapshots() const;
  NumberedFiles checkpoints() const;
  NumberedFiles slices(const Slice& slice) const { return numbered(slice_names(slice).prefix()); }

  /// The files in the folder whose names are those of a run's outputs, unfinished ones included. The
  /// history's spare copy is not among them, since it is what `rm DIR/*` leaves of a run.
  std::vector<std::filesystem::path> run_files() const { return run_files({}); }

  /// The same with the slices, lines, average and units that a case asks for. Where it asks for none, a file
  /// with such a name may be the user's own.
  std::vector<std::filesystem::path> run_files(const OutputSettings& output) const;

  /// Removes what a killed run was in the middle of writing.
  void remove_unfinished_files(const OutputSettings& output) const;

 private:
  std::vector<std::filesystem::path> entries() const;
  NumberedFiles numbered(std::string_view prefix) const;

  std::filesystem::path path_;
};

}  // namespace halocline
