#include "io/csv/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/csv/records.hpp"

namespace halocline::csv {
namespace {

constexpr std::string_view digits = "0123456789";

std::string_view without_sign(std::string_view cell) {
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (cell.starts_with(sign)) return cell.substr(sign.size());
  }
  return cell;
}

std::optional<double> parse_number(std::string_view cell) {
  if (!starts_as_number(cell) || cell.ends_with(',')) return {};
  std::string plain(without_sign(cell));
  const bool is_negative = plain.size() < cell.size() && cell.front() != '+';
  for (char& letter : plain) {
    if (letter == ',') letter = '.';
    if (letter == 'd' || letter == 'D') letter = 'e';  // Fortran's exponent.
  }
  double number = 0;
  const auto [end, status] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (status != std::errc{} || end != plain.data() + plain.size()) return {};
  return is_negative ? -number : number;
}

/// Whether the one mark of a number stands where a mark of thousands could.
bool may_mark_thousands(std::string_view cell) {
  constexpr std::size_t group = 3;
  const std::string_view number = without_sign(cell);
  const std::size_t mark = number.find_first_not_of(digits);
  return mark >= 1 && mark <= group && number.front() != '0' && number.size() == mark + 1 + group &&
         number.find_last_not_of(digits) == mark;
}

std::string_view name_of_mark(char mark) { return mark == '.' ? "point" : "comma"; }

std::string describe_non_number(std::string_view cell, std::size_t column) {
  constexpr std::size_t longest = 40;
  if (cell.empty()) return fmt::format("column {} is empty; give it a number, or remove the row", column + 1);
  std::string_view advice;
  if (starts_as_number(cell))
    advice = "; write it without units or thousands marks, and a date or a time of day as a plain number";
  return fmt::format("'{}{}' in column {} is not a number{}", cell.substr(0, longest),
                     cell.size() > longest ? "..." : "", column + 1, advice);
}

}  // namespace

bool is_number(std::string_view cell) { return parse_number(cell).has_value(); }

bool starts_as_number(std::string_view cell) {
  const std::string_view number = without_sign(cell);
  const std::size_t first = number.starts_with('.') || number.starts_with(',') ? 1 : 0;
  return number.size() > first && number[first] >= '0' && number[first] <= '9';
}

double NumberReader::read(std::string_view cell, int line, std::size_t column) {
  const std::optional<double> number = parse_number(cell);
  if (!number) throw Fault{line, describe_non_number(cell, column)};
  const auto* const mark =
      std::ranges::find_if(cell, [](char letter) { return letter == '.' || letter == ','; });
  if (mark == cell.end()) return *number;
  if (!mark_) {
    mark_ = *mark;
    first_marked_ = {std::string(cell), line};
    is_in_doubt_ = *mark == ',' || !point_is_certain_;
  }
  if (*mark != *mark_) {
    const std::string other =
        first_marked_ ? fmt::format("'{}' on line {} has", first_marked_->cell, first_marked_->line)
                      : "the case asks for a decimal";
    throw Fault{line,
                fmt::format("'{}' has a {}, but {} {}{}; use one decimal mark, and no thousands marks", cell,
                            name_of_mark(*mark), other, first_marked_ ? "a " : "", name_of_mark(*mark_))};
  }
  is_in_doubt_ = is_in_doubt_ && may_mark_thousands(cell);
  return *number;
}

void NumberReader::require_certain_mark() const {
  if (!is_in_doubt_) return;
  throw Fault{first_marked_->line,
              fmt::format("the {0} in '{1}' may mark decimals or thousands; for decimals give the table "
                          "'decimal: {0}', and otherwise save the file without thousands marks",
                          name_of_mark(*mark_), first_marked_->cell)};
}

}  // namespace halocline::csv
