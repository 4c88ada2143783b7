#pragma once

#include <optional>

#include "io/run_folder.hpp"
#include "io/series_file.hpp"
#include "solver/block.hpp"

namespace halocline {

/// Writes a run's outputs and checkpoints into its folder. Every operation is collective.
///
/// The order of the writes lets a run be killed at any moment: whatever a checkpoint counts on is on the
/// disk before it, and an old checkpoint goes only once the new one is whole.
class Recorder {
 public:
  /// Brings the folder to the state that `state` describes, dropping what came after `clock`.
  Recorder(Block& block, const Clock& clock, RestartState state);

  double longest_write() const { return longest_write_; }

  /// These two do nothing for a step that has its row, or its snapshot, from before a resume. The last
  /// snapshot of a run is given the course, and also serves as a checkpoint.
  void add_row(const Clock& clock, const Survey& survey);
  void add_snapshot(const Clock& clock, const Survey& survey, const std::optional<Course>& course);

  void checkpoint(const Clock& clock, const Survey& survey, const Course& course, const Timings& timings);

  /// The errors against the exact solution, if the case has one. The field must be finite.
  std::optional<ErrorNorms> errors(const Clock& clock);

  /// Brings the history and the series up to date on the disk.
  void flush();

 private:
  void rewind_snapshots();
  void write_field(const std::filesystem::path& path, const SnapshotHeader& header);
  void remove_old_checkpoints() const;

  Block& block_;
  const Communicator& communicator_;
  const Case& setup_;
  RunFolder folder_;
  RestartState state_;
  SeriesFile series_;
  std::optional<HistoryFile> history_;  ///< On the root.
  std::optional<HistoryRow> last_row_;
  double longest_write_ = 0;
};

}  // namespace halocline
