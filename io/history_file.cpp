#include "io/history_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <charconv>
#include <sstream>

namespace halocline {
namespace {

namespace fs = std::filesystem;

std::string rows_up_to(const fs::path& path, Index last_step) {
  std::istringstream lines(read_file(path));
  std::string rows;
  // A last line without its end was cut short.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    Index step = 0;
    const bool is_row = std::from_chars(line.data(), line.data() + line.size(), step).ec == std::errc{};
    if (is_row && step <= last_step) rows += line + '\n';
  }
  return rows;
}

fs::path start_file(const fs::path& path, bool with_errors, std::optional<Index> last_kept_step) {
  const std::string rows = last_kept_step && fs::exists(path) ? rows_up_to(path, *last_kept_step) : "";
  write_whole_file(
      path, fmt::format("step,time,min,max,mean{}\n{}", with_errors ? ",l2_error,max_error" : "", rows));
  return path;
}

}  // namespace

HistoryFile::HistoryFile(const fs::path& path, bool with_errors, std::optional<Index> last_kept_step)
    : file_(start_file(path, with_errors, last_kept_step), O_WRONLY | O_APPEND) {}

void HistoryFile::append(const HistoryRow& row) const {
  const std::string errors = row.errors ? fmt::format(",{},{}", row.errors->l2, row.errors->max) : "";
  file_.write(
      fmt::format("{},{},{},{},{}{}\n", row.clock.step, row.clock.time, row.min, row.max, row.mean, errors));
}

}  // namespace halocline
