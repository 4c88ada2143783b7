// Compares rows of a history by their numbers.
#pragma once

#include <span>

#include "io/output/history_text.hpp"

namespace halocline {

/// Whether some number in the rows has more than the 15 digits that a spreadsheet keeps.
bool has_full_digits(std::span<const HistoryRow> rows);

/// Whether two rows have the same time, and values that differ by less than `tolerance` times the largest.
bool are_close(const HistoryRow& first, const HistoryRow& second, double tolerance);

}  // namespace halocline
