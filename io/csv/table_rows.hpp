#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/expression/linear_table.hpp"
#include "io/csv/layout.hpp"

namespace halocline::csv {

/// What a case says about a file. All else is seen from the file itself.
struct Options {
  Columns columns{std::size_t{0}, std::size_t{1}};
  std::optional<char> decimal_mark{};
};

/// Reads rows that make a LinearTable from the bytes of a CSV file. Throws Fault.
std::vector<TableRow> read_table_rows(std::string bytes, const Options& options);

}  // namespace halocline::csv
