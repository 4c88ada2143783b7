#pragma once

#include <optional>

#include "io/console.hpp"
#include "io/output/history_file.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/snapshot_set.hpp"
#include "solver/run/file_writer.hpp"
#include "solver/run/model_fields.hpp"
#include "solver/run/starting_point.hpp"

namespace halocline {

/// What the earlier starts of a run have left in its folder. Only the root's is used.
struct EarlierOutputs {
  SnapshotEntries snapshots{};
  std::optional<HistoryText> history{};  ///< Empty if the run starts afresh.
  RepeatRule repeat_rule = RepeatRule::same_bits;
};

/// Writes a run's outputs and checkpoints into its folder. All but the accessors are collective.
///
/// The order of the writes lets a run be killed at any moment. The history rows and snapshots that
/// precede a checkpoint reach the disk before it does, and an old checkpoint is removed only once
/// the new one is complete. A file may still be in the making when the call for it has returned.
class Recorder {
 public:
  Recorder(Subdomain& subdomain, const Placement& placement, const Problem& problem,
           const ModelFields& fields, const StartingPoint& start, EarlierOutputs earlier, Console& console);

  WriteProgress write_progress() const { return writer_.progress(); }

  /// Whether a checkpoint at this step would have to wait for an earlier file.
  bool would_wait(Index step) const { return writer_.would_wait(step); }

  /// This and `add_snapshot` do nothing if the step's row or snapshot was already written before a resume.
  void add_row(const Clock& clock, const std::vector<double>& values);

  /// With a restart state, the snapshot is the run's last, and also serves as a checkpoint.
  void add_snapshot(const Clock& clock, const StateStatistics& state,
                    const std::optional<RestartState>& restart);

  void checkpoint(const Clock& clock, const StateStatistics& state, const RestartState& restart,
                  AfterFile after);

  /// Gives the files that are complete their names, and throws if one has failed. Call it between batches.
  void poll() { writer_.poll(); }

  /// For a run that has failed on all ranks. Completes the files in the making, as far as that is possible.
  void salvage();

  /// Leaves the files, the history and the series whole on the disk. If the run is done, it also sets aside
  /// the earlier outputs that it has not repeated.
  void close(StopReason reason);

 private:
  /// Brings the history to the disk, before a file that the run can restart from.
  void seal_history(const SnapshotHeader& header);
  SnapshotHeader header_of(const Clock& clock, const StateStatistics& state,
                           std::optional<RestartState> restart) const;
  void remove_old_checkpoints() const;

  const Communicator& communicator_;
  const RunSettings& setup_;
  const ModelFields& fields_;
  RunFolder folder_;
  OutputCount written_;
  std::optional<SnapshotSet> snapshots_;  ///< On the root.
  std::optional<HistoryFile> history_;    ///< On the root.
  /// Its thread may use `snapshots_` until it has finished, so it is destroyed first.
  FileWriter writer_;
};

}  // namespace halocline
