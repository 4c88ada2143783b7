// Any bytes are refused with the number of a line, or give a table whose bounds and mean agree with its rows.
// The first byte chooses the options.
#include <cstdint>
#include <cstdlib>

#include "io/csv/table_rows.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocline;
  if (size == 0) return 0;
  const std::array choices{csv::Options{}, csv::Options{.decimal_mark = ','},
                           csv::Options{.columns = {std::size_t{2}, std::size_t{0}}},
                           csv::Options{.columns = {"minute", "concentration"}},
                           csv::Options{.columns = {std::size_t{0}, "b"}}};
  std::vector<TableRow> rows;
  try {
    rows = csv::read_table_rows({data + 1, data + size}, choices[data[0] % choices.size()]);
  } catch (const csv::Fault& fault) {
    if (fault.line < 1 || static_cast<std::size_t>(fault.line) > size) std::abort();
    return 0;
  }
  const LinearTable table(rows);
  Range arguments;
  for (const TableRow& row : rows) arguments.add(row.argument);
  const Range range = table.over({arguments, 1}).range;
  const auto is_in_range = [&](double value) { return range.lowest <= value && value <= range.highest; };
  if (!is_in_range(table.line(arguments.lowest, arguments.highest).mean)) std::abort();
  for (const TableRow& row : rows) {
    if (!is_in_range(table(row.argument))) std::abort();
  }
  return 0;
}
