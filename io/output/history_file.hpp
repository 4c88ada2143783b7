#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/schedule.hpp"
#include "io/files.hpp"

namespace halocline {

/// history.csv: the step, the time, and a model's columns. Numbers have enough digits to read back exactly.
class HistoryFile {
 public:
  /// Starts the file anew, or with its rows up to the step that a run resumes from.
  HistoryFile(const std::filesystem::path& path, const std::vector<std::string>& columns,
              std::optional<Index> last_kept_step);

  bool has_row(Index step) const { return last_step_ == step; }
  void append(const Clock& clock, const std::vector<double>& values);

  /// Syncs the rows to the disk. This must come before a checkpoint, since a resume keeps the earlier rows.
  void sync() const { file_.sync(); }

 private:
  std::size_t column_count_;
  std::optional<Index> last_step_;
  OpenFile file_;
};

}  // namespace halocline
