#pragma once

#include <string>
#include <vector>

namespace halocline {

/// Rows of text, the first of which holds the headings.
using Table = std::vector<std::vector<std::string>>;

/// The table in aligned columns, without a final line break. Columns of numbers are set to the right.
std::string format_columns(const Table& table);

}  // namespace halocline
