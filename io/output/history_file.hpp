#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/schedule.hpp"
#include "io/console.hpp"
#include "io/files.hpp"
#include "io/output/history_spare.hpp"
#include "io/output/repeat_rule.hpp"
#include "io/output/run_folder.hpp"

namespace halocline {

/// history.csv: the step, the time, and a model's columns.
///
/// Users open, save and delete this file, so each row also goes into a spare copy. Whenever the file proves
/// to have changed, it is set aside with a warning and restored from that copy.
///
/// A resume may start before the last row. The later rows stay in the file for as long as the run repeats
/// them. If it writes another row or ends, the file that holds them is set aside with a warning. Under
/// RepeatRule::same_time the warning waits, and that copy is removed if the run repeats the time of each row.
class HistoryFile {
 public:
  /// `resumed` is the history at the state that the run resumes from. Without it, the run starts at step 0.
  HistoryFile(RunFolder folder, const std::vector<std::string>& columns, std::optional<HistoryText> resumed,
              RepeatRule rule, Console& console);

  bool has_row(Index step) const { return last_step_ == step; }
  void append(const Clock& clock, const std::vector<double>& values);

  /// Seals the rows so far and syncs them to the disk. This must come before the checkpoint of `state`.
  void seal(const StateMark& state);

  /// Call this when the run stops, for whatever reason. It leaves the file whole on the disk.
  void close();

  /// For a run that is done. Removes the spare copy if there is no state to resume from.
  void finish();

 private:
  /// A file that was set aside for its later rows.
  struct Superseded {
    std::filesystem::path path;
    std::string rows;
    std::size_t repeated_bytes = 0;

    std::string_view rows_left() const { return std::string_view(rows).substr(repeated_bytes); }
  };

  void take_over_file(HistoryText& history);
  void open_files(const HistoryText& history);
  std::string_view rows_ahead() const { return std::string_view(ahead_).substr(repeated_bytes_); }
  HistoryText read_own_spare() const;
  void restore_if_disturbed();
  void verify();
  void restore();
  void set_aside_rows_ahead();
  void compare_with_superseded(std::string_view line);
  void warn_of_superseded();

  RunFolder folder_;
  std::size_t column_count_;
  RepeatRule rule_;
  Console& console_;
  std::optional<Index> last_step_;
  TextDigest past_;                       ///< Of the header, and the rows up to the run's present step.
  std::string ahead_;                     ///< The rows that came after the starting point.
  std::size_t repeated_bytes_ = 0;        ///< How much of `ahead_` the run has passed.
  std::optional<Superseded> superseded_;  ///< Until it is removed or warned of.
  std::optional<OpenFile> file_;
  std::optional<OpenFile> spare_;
};

}  // namespace halocline
