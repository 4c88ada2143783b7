// The numbers in a CSV file's cells, with a decimal point or a decimal comma.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace halocline::csv {

/// Whether a cell is a finite number, with either decimal mark.
bool is_number(std::string_view cell);

/// Whether a cell starts as a number does, as a date or a number with thousands marks also does.
bool starts_as_number(std::string_view cell);

/// Reads all the numbers of one file, which must agree on their decimal mark.
class NumberReader {
 public:
  /// `mark` is the one that the user has named, if any. Unless `point_is_certain`, 1.234 is as ambiguous as
  /// 1,234 is.
  NumberReader(std::optional<char> mark, bool point_is_certain)
      : mark_(mark), point_is_certain_(point_is_certain) {}

  /// `column` is from 0. Throws Fault.
  double read(std::string_view cell, int line, std::size_t column);

  /// Throws Fault if every mark so far could also separate thousands.
  void require_certain_mark() const;

 private:
  struct Example {
    std::string cell;
    int line = 0;
  };

  std::optional<char> mark_;
  bool point_is_certain_;
  std::optional<Example> first_marked_;  ///< The cell that gave `mark_`, unless the user did.
  bool is_in_doubt_ = false;
};

}  // namespace halocline::csv
