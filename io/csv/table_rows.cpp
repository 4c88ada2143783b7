#include "io/csv/table_rows.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/csv/numbers.hpp"
#include "io/text_encoding.hpp"

namespace halocline::csv {
namespace {

void require_text(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw Fault{1, "this is not a text file; save it as CSV, in UTF-8 or in UTF-16 with a byte order mark"};
}

void require_columns(const Layout& layout, const Cells& cells, int line) {
  const auto [argument, value] = layout.columns;
  if (argument == value)
    throw Fault{line, fmt::format("the argument and the value are both column {}", argument + 1)};
  if (const std::size_t last = std::max(argument, value); last >= cells.size())
    throw Fault{line, fmt::format("there is no column {}; this row has {}", last + 1,
                                  count_of(std::ssize(cells), "cell"))};
}

/// Rows may differ in their trailing separators, or in which cells are empty, but not in both.
void require_same_shape(const Cells& cells, int line, const Cells& first, int first_line) {
  if (cells.size() == first.size() || filled_width(cells) == filled_width(first)) return;
  throw Fault{line, fmt::format("this row has {}, but that on line {} has {}; all rows need the same cells, "
                                "and a remark needs a # before it",
                                count_of(static_cast<std::int64_t>(filled_width(cells)), "cell"), first_line,
                                filled_width(first))};
}

}  // namespace

std::vector<TableRow> read_table_rows(std::string bytes, const Options& options) {
  const std::string text = decode_text(std::move(bytes));
  require_text(text);
  std::vector<Record> records = split_records(text);
  if (records.empty()) throw Fault{1, "the file is empty"};
  const Layout layout = find_layout(records, options.columns);
  records.erase(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(layout.first_row));
  std::erase_if(records, [](const Record& record) { return record.is_comment; });

  // Semicolons come from the countries in which a point marks thousands.
  NumberReader numbers(options.decimal_mark, layout.separator != ';');
  const Cells first = split_cells(records.front().text, layout.separator);
  const auto [argument, value] = layout.columns;
  std::vector<TableRow> rows;
  rows.reserve(records.size());
  for (const Record& record : records) {
    const Cells cells = split_cells(record.text, layout.separator);
    require_same_shape(cells, record.line, first, records.front().line);
    require_columns(layout, cells, record.line);
    rows.push_back({numbers.read(cells[argument], record.line, argument),
                    numbers.read(cells[value], record.line, value)});
  }
  numbers.require_certain_mark();
  if (const std::optional<TableFault> fault = find_table_fault(rows))
    throw Fault{records[fault->row].line, fault->problem};
  return rows;
}

}  // namespace halocline::csv
