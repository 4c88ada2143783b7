#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halocline {

/// Rows of text, the first of which holds the headings.
using Table = std::vector<std::vector<std::string>>;

/// The table in aligned columns, without a final line break. Columns of numbers are set to the right.
std::string format_columns(const Table& table);

// These three escape each cell, so that its text is never read as markup or as a formula.
std::string format_csv(const Table& table);
std::string format_markdown(const Table& table);
std::string format_latex(const Table& table);

std::string escape_markdown(std::string_view text);
std::string escape_latex(std::string_view text);

}  // namespace halocline
