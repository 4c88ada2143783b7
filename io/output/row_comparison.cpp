#include "io/output/row_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

namespace halocline {
namespace {

/// The numbers after the step and the time.
std::vector<double> values_in(const HistoryRow& row) {
  const auto next_comma = [&](std::size_t comma) { return row.line.find(',', comma + 1); };
  std::vector<double> values;
  for (std::size_t comma = next_comma(row.line.find(',')); comma != std::string::npos;
       comma = next_comma(comma))
    values.push_back(std::strtod(&row.line[comma + 1], nullptr));
  return values;
}

bool needs_full_digits(double value) {
  return std::isfinite(value) && std::strtod(fmt::format("{:.15g}", value).c_str(), nullptr) != value;
}

}  // namespace

bool has_full_digits(std::span<const HistoryRow> rows) {
  return std::ranges::any_of(
      rows, [](const HistoryRow& row) { return std::ranges::any_of(values_in(row), needs_full_digits); });
}

bool are_close(const HistoryRow& first, const HistoryRow& second, double tolerance) {
  const std::vector<double> values = values_in(first);
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  const auto is_close = [&](double one, double other) { return std::abs(one - other) < tolerance * largest; };
  return first.time == second.time && std::ranges::equal(values, values_in(second), is_close);
}

}  // namespace halocline
