#pragma once

#include <optional>

#include "io/run_folder.hpp"
#include "io/series_file.hpp"
#include "solver/distributed_field.hpp"

namespace halocline {

/// Writes a run's outputs and checkpoints into its folder. Every operation is collective.
///
/// The order of the writes lets a run be killed at any moment: whatever a checkpoint counts on is on the
/// disk before it, and an old checkpoint goes only once the new one is whole.
class Recorder {
 public:
  /// Brings the folder to the state that `state` describes, dropping what came after `clock`.
  Recorder(const Communicator& communicator, const Case& setup, DistributedField& field, const Clock& clock,
           const RestartState& state);

  bool has_output(Index step) const { return state_.last_output_step == step; }
  double longest_write() const { return longest_write_; }

  /// Adds a history row and a snapshot. The last snapshot of a run also serves as a checkpoint.
  void output(const Clock& clock, const Survey& survey, bool last);

  void checkpoint(const Clock& clock, const Survey& survey, const Timings& timings);

  /// The errors against the exact solution, if the case has one. The field must be finite.
  std::optional<ErrorNorms> errors(const Clock& clock);

  /// Brings the history and the series up to date on the disk.
  void flush();

 private:
  void rewind_snapshots();
  void write_field(const std::filesystem::path& path, const SnapshotHeader& header);
  void remove_old_checkpoints() const;

  const Communicator& communicator_;
  const Case& setup_;
  DistributedField& field_;
  RunFolder folder_;
  RestartState state_;
  SeriesFile series_;
  std::optional<HistoryFile> history_;  ///< On the root.
  std::optional<HistoryRow> last_row_;
  double longest_write_ = 0;
};

}  // namespace halocline
