#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/schedule.hpp"
#include "io/files.hpp"

namespace halocline {

struct ErrorNorms {
  double l2 = 0;  ///< The root mean square.
  double max = 0;
};

struct HistoryRow {
  Clock clock;
  double min = 0;
  double max = 0;
  double mean = 0;
  std::optional<ErrorNorms> errors;
  std::vector<double> further;
};

bool is_built_in_column(std::string_view name);

/// history.csv, whose numbers round-trip.
class HistoryFile {
 public:
  /// Starts the file anew, or with its rows up to the step that a run resumes from.
  HistoryFile(const std::filesystem::path& path, bool with_errors,
              const std::vector<std::string>& further_columns, std::optional<Index> last_kept_step);

  bool has_row(Index step) const { return last_step_ == step; }
  void append(const HistoryRow& row);

  /// Brings the rows to the disk. A checkpoint may count only on rows that are there.
  void sync() const { file_.sync(); }

 private:
  Index last_step_ = -1;
  OpenFile file_;
};

}  // namespace halocline
