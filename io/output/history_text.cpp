#include "io/output/history_text.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "io/table.hpp"

namespace halocline {
namespace {

/// "step" and "time".
constexpr std::size_t clock_columns = 2;

/// A line's cells, without their quotes or the spaces around them.
std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else if (letter != ' ' || !cells.back().empty()) {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell.erase(cell.find_last_not_of(" \n") + 1);
  return cells;
}

std::optional<double> number_in_cell(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, status] = std::from_chars(cell.data(), end, value);
  return status == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

/// How a file arranges the run's columns.
struct CsvDialect {
  char separator = ',';
  std::size_t width = 0;            ///< The number of cells in a line.
  std::vector<std::size_t> places;  ///< Where each of the run's columns is among them.

  /// Returns nothing unless `line` is a header with all of `names`.
  static std::optional<CsvDialect> of_header(std::string_view line, const std::vector<std::string>& names) {
    for (const char separator : {',', ';', '\t'}) {
      const std::vector<std::string> cells = split_cells(line, separator);
      CsvDialect dialect{.separator = separator, .width = cells.size(), .places = {}};
      for (const std::string& name : names) {
        const auto found = std::ranges::find(cells, name);
        if (found != cells.end()) dialect.places.push_back(found - cells.begin());
      }
      if (dialect.places.size() == names.size()) return dialect;
    }
    return {};
  }

  std::optional<HistoryRow> read(std::string_view line) const {
    const std::vector<std::string> cells = split_cells(line, separator);
    if (cells.size() != width) return {};
    std::vector<double> numbers;
    for (const std::size_t place : places) {
      const std::optional<double> number = number_in_cell(cells[place]);
      if (!number) return {};
      numbers.push_back(*number);
    }
    const double step = numbers[0];
    if (step < 0 || step > Schedule::max_steps || step != std::floor(step)) return {};
    const Clock clock{.step = static_cast<Index>(step), .time = numbers[1]};
    numbers.erase(numbers.begin(), numbers.begin() + clock_columns);
    return HistoryRow{.step = clock.step, .time = clock.time, .line = history_line(clock, numbers)};
  }
};

}  // namespace

std::string history_header(std::vector<std::string> columns) {
  columns.insert(columns.begin(), {"step", "time"});
  return format_csv({columns});
}

std::string history_line(const Clock& clock, const std::vector<double>& values) {
  fmt::memory_buffer line;
  fmt::format_to(fmt::appender(line), "{},{}", clock.step, clock.time);
  for (const double value : values) fmt::format_to(fmt::appender(line), FMT_COMPILE(",{}"), value);
  line.push_back('\n');
  return fmt::to_string(line);
}

std::string_view leading_rows(std::string_view text, std::size_t column_count) {
  std::size_t length = 0;
  while (true) {
    const std::size_t end = text.find_first_not_of(row_characters, length);
    if (end == std::string_view::npos || text[end] != '\n') break;
    const auto commas = static_cast<std::size_t>(std::ranges::count(text.substr(length, end - length), ','));
    if (commas + 1 != clock_columns + column_count) break;
    length = end + 1;
  }
  return text.substr(0, length);
}

std::optional<Index> last_step_of(std::string_view history) {
  const std::size_t end_of_previous = history.rfind('\n', history.size() - 2);
  if (end_of_previous == std::string_view::npos) return {};
  Index step = 0;
  std::from_chars(history.data() + end_of_previous + 1, history.data() + history.size(), step);
  return step;
}

void drop_repeated_steps(std::vector<HistoryRow>& rows) {
  const auto same_step = [](const HistoryRow& first, const HistoryRow& second) {
    return first.step == second.step;
  };
  rows.erase(std::unique(rows.begin(), rows.end(), same_step), rows.end());
}

std::vector<HistoryRow> salvage_rows(std::string_view file, const std::vector<std::string>& columns) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (file.starts_with(byte_order_mark)) file.remove_prefix(byte_order_mark.size());
  const std::vector<std::string> names = split_cells(history_header(columns), ',');
  // Until a header says otherwise, the columns are as the run wrote them.
  CsvDialect dialect{.width = names.size(), .places = std::vector<std::size_t>(names.size())};
  std::iota(dialect.places.begin(), dialect.places.end(), 0);

  std::vector<HistoryRow> rows;
  for (std::size_t end = 0; (end = file.find_first_of("\r\n")) != std::string_view::npos;
       file.remove_prefix(end + 1)) {
    const std::string_view line = file.substr(0, end);
    if (std::optional<HistoryRow> row = dialect.read(line)) {
      rows.push_back(std::move(*row));
    } else if (rows.empty()) {
      dialect = CsvDialect::of_header(line, names).value_or(dialect);
    }
  }
  std::ranges::stable_sort(rows, {}, &HistoryRow::step);
  drop_repeated_steps(rows);
  return rows;
}

}  // namespace halocline
