// Finds where a CSV file's numbers start, what separates them, and which columns are meant.
#pragma once

#include <array>
#include <span>
#include <string>
#include <variant>

#include "io/csv/records.hpp"

namespace halocline::csv {

/// A number from 0, or a name in the header.
using Column = std::variant<std::size_t, std::string>;

/// Those of the argument and of the value.
using Columns = std::array<Column, 2>;

struct Layout {
  char separator = ',';
  std::array<std::size_t, 2> columns{};
  std::size_t first_row =
      0;  ///< Among the records. It is no comment. Titles, the header and units are above it.
};

/// There must be a record. A damaged row at the top counts as a row, so that it is refused and not passed
/// over. Throws Fault.
Layout find_layout(std::span<const Record> records, const Columns& wanted);

}  // namespace halocline::csv
