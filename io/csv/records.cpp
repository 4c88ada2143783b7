#include "io/csv/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace halocline::csv {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::array<std::string_view, 3> spaces{" ", "\t", "\u00A0"};
constexpr std::array<std::string_view, 3> comment_marks{"#", "%", "//"};

/// What spreadsheets write for a formula that failed. Such a row must not pass for a comment.
constexpr std::array<std::string_view, 7> failed_formulas{"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                          "#NUM!", "#NAME?",  "#NULL!"};

bool ends_line(char letter) { return letter == '\r' || letter == '\n'; }
bool may_separate(char letter) {
  return letter == ',' || letter == ';' || letter == '\t' || letter == blanks;
}

std::string_view without_spaces(std::string_view text) {
  for (std::size_t before = nowhere; text.size() != before;) {
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

/// If a quoted cell opens at a position, the place of its closing quote, and otherwise that position. Within
/// the cell, quotes are doubled. Any other quote is an ordinary character, as in 5" pipe.
std::size_t skip_quoted(std::string_view text, std::size_t position) {
  if (text[position] != '"' || (position > 0 && !may_separate(text[position - 1]))) return position;
  std::size_t close = text.find('"', position + 1);
  while (close != nowhere && text.substr(close).starts_with("\"\"")) close = text.find('"', close + 2);
  if (close == nowhere) return position;
  return close + 1 == text.size() || may_separate(text[close + 1]) || ends_line(text[close + 1]) ? close
                                                                                                 : position;
}

/// The length of the mark, with the spaces before it, that makes the first line a comment, or else 0.
std::size_t comment_mark_length(std::string_view text) {
  const std::size_t indent = std::min(text.find_first_not_of(" \t"), text.size());
  const auto starts_text = [&](std::string_view start) { return text.substr(indent).starts_with(start); };
  const auto* const mark = std::ranges::find_if(comment_marks, starts_text);
  return mark == comment_marks.end() || std::ranges::any_of(failed_formulas, starts_text)
             ? 0
             : indent + mark->size();
}

int count_line_ends(std::string_view text) {
  int count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++count;
  }
  return count;
}

std::string_view without_quotes(std::string_view cell) {
  const bool is_quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return is_quoted ? without_spaces(cell.substr(1, cell.size() - 2)) : cell;
}

}  // namespace

std::vector<Record> split_records(std::string_view text) {
  std::vector<Record> records;
  for (int line = 1; !text.empty();) {
    if (line > max_lines)
      throw Fault{line, fmt::format("a table's file may have at most {} lines", max_lines)};
    const std::size_t mark = comment_mark_length(text);
    std::size_t end = mark;
    while (end < text.size() && !ends_line(text[end])) end = (mark > 0 ? end : skip_quoted(text, end)) + 1;
    const Record record{text.substr(mark, end - mark), line, mark > 0};
    if (without_spaces(record.text).find_first_not_of(",; \t\"") != nowhere) records.push_back(record);
    const std::string_view taken = text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    line += count_line_ends(taken);
    text.remove_prefix(taken.size());
  }
  return records;
}

Cells split_cells(std::string_view record, char separator) {
  Cells cells;
  for (std::size_t start = 0, end = 0; start <= record.size(); start = ++end) {
    while (end < record.size() && record[end] != separator) end = skip_quoted(record, end) + 1;
    if (separator != blanks || end > start)
      cells.push_back(without_quotes(without_spaces(record.substr(start, end - start))));
  }
  if (cells.empty()) cells.emplace_back();
  return cells;
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

}  // namespace halocline::csv
