#include "io/history_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "io/table.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> built_in_columns{"step", "time",     "min",      "max",
                                                           "mean", "l2_error", "max_error"};

/// Sets `last_step` to that of the last row that it keeps.
std::string rows_up_to(const fs::path& path, Index last_kept_step, Index& last_step) {
  std::istringstream lines(read_file(path));
  std::string rows;
  // A last line without its end was cut short.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    Index step = 0;
    const bool is_row = std::from_chars(line.data(), line.data() + line.size(), step).ec == std::errc{};
    if (!is_row || step > last_kept_step) continue;
    rows += line + '\n';
    last_step = step;
  }
  return rows;
}

fs::path start_file(const fs::path& path, bool with_errors, const std::vector<std::string>& further_columns,
                    const std::string& rows) {
  std::vector<std::string> columns(built_in_columns.begin(), built_in_columns.end() - (with_errors ? 0 : 2));
  columns.insert(columns.end(), further_columns.begin(), further_columns.end());
  write_whole_file(path, format_csv({columns}) + rows);
  return path;
}

}  // namespace

bool is_built_in_column(std::string_view name) { return std::ranges::count(built_in_columns, name) > 0; }

HistoryFile::HistoryFile(const fs::path& path, bool with_errors,
                         const std::vector<std::string>& further_columns, std::optional<Index> last_kept_step)
    : file_(
          start_file(path, with_errors, further_columns,
                     last_kept_step && fs::exists(path) ? rows_up_to(path, *last_kept_step, last_step_) : ""),
          O_WRONLY | O_APPEND) {}

void HistoryFile::append(const HistoryRow& row) {
  std::string line =
      fmt::format("{},{},{},{},{}", row.clock.step, row.clock.time, row.min, row.max, row.mean);
  if (row.errors) line += fmt::format(",{},{}", row.errors->l2, row.errors->max);
  for (const double value : row.further) line += fmt::format(",{}", value);
  file_.write(line + '\n');
  last_step_ = row.clock.step;
}

}  // namespace halocline
