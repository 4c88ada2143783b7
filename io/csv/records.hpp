// Cuts the text of a CSV file into records, and a record into cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halocline::csv {

inline constexpr int max_lines = 10'000'000;

/// As a separator, it stands for any run of spaces.
inline constexpr char blanks = ' ';

/// What is wrong with a file.
struct Fault {
  int line;
  std::string problem;
};

/// A line, or several if a quoted cell spans them.
struct Record {
  std::string_view text;  ///< Of a comment, what follows its mark.
  int line = 0;
  bool is_comment = false;
};

/// Leaves out the records with nothing but separators. Throws Fault.
std::vector<Record> split_records(std::string_view text);

using Cells = std::vector<std::string_view>;

/// The cells are without their quotes and the spaces around them. There is at least one.
Cells split_cells(std::string_view record, char separator);

/// The number of cells up to the last that is not empty.
std::size_t filled_width(const Cells& cells);

}  // namespace halocline::csv
