#include "io/output/history_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <charconv>
#include <sstream>
#include <stdexcept>

#include "io/table.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

/// The file's rows up to `last_kept_step`, as text. Sets `last_step` to the step of the last of them.
std::string rows_up_to(const fs::path& path, Index last_kept_step, std::optional<Index>& last_step) {
  std::istringstream lines(read_file(path));
  std::string rows;
  // A last line without a newline was cut short by a kill, and is dropped.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    Index step = 0;
    const bool is_row = std::from_chars(line.data(), line.data() + line.size(), step).ec == std::errc{};
    if (!is_row || step > last_kept_step) continue;
    rows += line + '\n';
    last_step = step;
  }
  return rows;
}

fs::path start_file(const fs::path& path, std::vector<std::string> columns, const std::string& rows) {
  columns.insert(columns.begin(), {"step", "time"});
  write_whole_file(path, format_csv({columns}) + rows);
  return path;
}

}  // namespace

HistoryFile::HistoryFile(const fs::path& path, const std::vector<std::string>& columns,
                         std::optional<Index> last_kept_step)
    : column_count_(columns.size()),
      file_(
          start_file(path, columns,
                     last_kept_step && fs::exists(path) ? rows_up_to(path, *last_kept_step, last_step_) : ""),
          O_WRONLY | O_APPEND) {}

void HistoryFile::append(const Clock& clock, const std::vector<double>& values) {
  if (values.size() != column_count_)
    throw std::logic_error("a row of the history does not match its columns");
  std::string line = fmt::format("{},{}", clock.step, clock.time);
  for (const double value : values) line += fmt::format(",{}", value);
  file_.write(line + '\n');
  last_step_ = clock.step;
}

}  // namespace halocline
