#include "io/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace halocline {

std::string format_columns(const Table& table) {
  std::vector<std::string> lines(table.size());
  for (std::size_t column = 0; column < table.front().size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : table) width = std::max(width, row[column].size());
    const bool numeric = std::all_of(table.begin() + 1, table.end(), [&](const auto& row) {
      return row[column].empty() || std::isdigit(static_cast<unsigned char>(row[column].front())) != 0;
    });
    for (std::size_t row = 0; row < table.size(); ++row) {
      const std::string& cell = table[row][column];
      lines[row] += numeric ? fmt::format("{:>{}}  ", cell, width) : fmt::format("{:<{}}  ", cell, width);
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace halocline
