#pragma once

#include <optional>

#include "io/output/history_file.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/series_file.hpp"
#include "solver/run/model_fields.hpp"

namespace halocline {

/// Writes a run's outputs and checkpoints into its folder. Every operation is collective.
///
/// The order of the writes lets a run be killed at any moment. The history rows and snapshots that
/// precede a checkpoint reach the disk before it does, and an old checkpoint is removed only once
/// the new one is complete.
class Recorder {
 public:
  /// Brings the folder back to how it was at `clock`, dropping what came later.
  Recorder(const Communicator& communicator, const Problem& problem, const ModelFields& fields,
           const Clock& clock, const OutputCount& written);

  std::optional<double> longest_write() const { return longest_write_; }

  /// This and `add_snapshot` do nothing if the step's row or snapshot was already written before a resume.
  void add_row(const Clock& clock, const std::vector<double>& values);

  /// With a restart state, the snapshot also serves as a checkpoint.
  void add_snapshot(const Clock& clock, const StateStatistics& state,
                    const std::optional<RestartState>& restart);

  void checkpoint(const Clock& clock, const StateStatistics& state, const RestartState& restart);

  /// Brings the history and the series up to date on the disk.
  void flush();

 private:
  void rewind_snapshots();
  SnapshotHeader header_of(const Clock& clock, const StateStatistics& state,
                           std::optional<RestartState> restart) const;
  void note_write(double seconds) { longest_write_ = std::max(longest_write_.value_or(0), seconds); }
  void remove_old_checkpoints() const;

  const Communicator& communicator_;
  const RunSettings& setup_;
  const ModelFields& fields_;
  RunFolder folder_;
  OutputCount written_;
  SeriesFile series_;
  std::optional<HistoryFile> history_;  ///< On the root.
  std::optional<double> longest_write_;
};

}  // namespace halocline
