#pragma once

#include <optional>

#include "io/console.hpp"
#include "io/output/history_file.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/snapshot_set.hpp"
#include "solver/run/model_fields.hpp"
#include "solver/run/starting_point.hpp"

namespace halocline {

/// What the earlier starts of a run have left in its folder. Only the root's is used.
struct EarlierOutputs {
  SnapshotEntries snapshots{};
  std::optional<HistoryText> history{};  ///< Empty if the run starts afresh.
  RepeatRule repeat_rule = RepeatRule::same_bits;
};

/// Writes a run's outputs and checkpoints into its folder. Every operation is collective.
///
/// The order of the writes lets a run be killed at any moment. The history rows and snapshots that
/// precede a checkpoint reach the disk before it does, and an old checkpoint is removed only once
/// the new one is complete.
class Recorder {
 public:
  Recorder(const Communicator& communicator, const Problem& problem, const ModelFields& fields,
           const StartingPoint& start, EarlierOutputs earlier, Console& console);

  std::optional<double> longest_write() const { return longest_write_; }

  /// This and `add_snapshot` do nothing if the step's row or snapshot was already written before a resume.
  void add_row(const Clock& clock, const std::vector<double>& values);

  /// With a restart state, the snapshot also serves as a checkpoint.
  void add_snapshot(const Clock& clock, const StateStatistics& state,
                    const std::optional<RestartState>& restart);

  void checkpoint(const Clock& clock, const StateStatistics& state, const RestartState& restart);

  /// Leaves the history and the series whole on the disk. If the run is done, it also sets aside the earlier
  /// outputs that it has not repeated.
  void close(StopReason reason);

 private:
  /// Brings the history and the series to the disk, before a file that the run can restart from.
  void prepare_restart(const SnapshotHeader& header);
  SnapshotHeader header_of(const Clock& clock, const StateStatistics& state,
                           std::optional<RestartState> restart) const;
  void note_write(double seconds) { longest_write_ = std::max(longest_write_.value_or(0), seconds); }
  void remove_old_checkpoints() const;

  const Communicator& communicator_;
  const RunSettings& setup_;
  const ModelFields& fields_;
  RunFolder folder_;
  OutputCount written_;
  std::optional<SnapshotSet> snapshots_;  ///< On the root.
  std::optional<HistoryFile> history_;    ///< On the root.
  std::optional<double> longest_write_;
};

}  // namespace halocline
