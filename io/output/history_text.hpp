// The text of history.csv: as a run writes it, and as other programs may have saved it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/schedule.hpp"

namespace halocline {

/// What a row consists of: numbers, "nan", "inf" and commas.
inline constexpr std::string_view row_characters = "0123456789.,-e+naif";

struct HistoryRow {
  Index step = 0;
  double time = 0;
  std::string line;  ///< As history_line gives it.
};

/// The first line of the file. `columns` are those that follow "step" and "time".
std::string history_header(std::vector<std::string> columns);

/// A row with its newline. Its numbers have enough digits to read back exactly.
std::string history_line(const Clock& clock, const std::vector<double>& values);

/// The start of `text`, for as long as it consists of whole rows that a run could have written.
std::string_view leading_rows(std::string_view text, std::size_t column_count);

/// The step of the last line of a history, unless that line is the header.
std::optional<Index> last_step_of(std::string_view history);

/// Of sorted rows that have the same step, keeps the first.
void drop_repeated_steps(std::vector<HistoryRow>& rows);

/// The rows of a file that an editor or a spreadsheet may have saved, in the order of their steps.
///
/// It reads any line ends, a byte order mark, quotes, semicolons or tabs, decimal commas, and further or
/// reordered columns. It leaves out a row that lacks a column, and a last line that may have been cut short.
std::vector<HistoryRow> salvage_rows(std::string_view file, const std::vector<std::string>& columns);

}  // namespace halocline
