#pragma once

#include <map>
#include <vector>

#include "core/run_settings.hpp"
#include "io/console.hpp"
#include "io/output/repeat_rule.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/series_file.hpp"

namespace halocline {

/// What is known of a snapshot in a run's folder.
struct SnapshotEntry {
  Clock clock;
  std::uint64_t checksum = 0;
  bool has_restart_state = false;
  std::vector<FieldDescription> fields;
};

/// By the snapshots' numbers.
using SnapshotEntries = std::map<Index, SnapshotEntry>;

/// The snapshots of a run's folder, and the series that lists them. It never deletes one.
///
/// A resume may start before the last snapshot. Each later one stays until the run repeats it under its
/// number. If the run writes another state or ends, those that are left are set aside with a
/// warning, so that the numbered files always form one series.
class SnapshotSet {
 public:
  /// The run continues from `step`, and its next snapshot gets `next_number`. If it writes no snapshots, all
  /// that were found stay in the series.
  SnapshotSet(const RunSettings& setup, const SnapshotEntries& found, Index step, Index next_number,
              RepeatRule rule, Console& console);

  bool has_restart_state(Index number) const;

  /// Call `make_room` before a snapshot is written, and `add` after.
  void make_room(Index number, const SnapshotEntry& entry);
  void add(Index number, SnapshotEntry entry);

  /// Brings the series up to date on the disk.
  void flush() { series_.write_if_changed(); }

  /// For a run that is done.
  void finish() { set_aside_later(); }

 private:
  void write_series();
  void set_aside_later();

  RunFolder folder_;
  RepeatRule rule_;
  Console& console_;
  SeriesFile series_;
  SnapshotEntries listed_;
  SnapshotEntries later_;  ///< Those after the starting point that the run has not yet written again.
};

}  // namespace halocline
