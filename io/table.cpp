#include "io/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

namespace halocline {
namespace {

bool holds_numbers(const Table& table, std::size_t column) {
  return std::all_of(table.begin() + 1, table.end(), [&](const auto& row) {
    return row[column].empty() || std::isdigit(static_cast<unsigned char>(row[column].front())) != 0;
  });
}

std::string join_escaped(std::vector<std::string> cells, std::string_view separator,
                         std::string (*escape)(std::string_view)) {
  for (std::string& cell : cells) cell = escape(cell);
  return fmt::format("{}", fmt::join(cells, separator));
}

char without_control(char c) { return std::iscntrl(static_cast<unsigned char>(c)) != 0 ? ' ' : c; }

/// Quoted where needed, and with an apostrophe before what a spreadsheet would take for a formula.
std::string escape_csv(std::string_view text) {
  std::string cell(text);
  if (text.find_first_of("=+-@\t\r") == 0) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string format_columns(const Table& table) {
  std::vector<std::string> lines(table.size());
  for (std::size_t column = 0; column < table.front().size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : table) width = std::max(width, row[column].size());
    const bool numeric = holds_numbers(table, column);
    for (std::size_t row = 0; row < table.size(); ++row) {
      const std::string& cell = table[row][column];
      lines[row] += numeric ? fmt::format("{:>{}}  ", cell, width) : fmt::format("{:<{}}  ", cell, width);
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string format_csv(const Table& table) {
  std::string text;
  for (const auto& row : table) text += join_escaped(row, ",", escape_csv) + '\n';
  return text;
}

std::string format_markdown(const Table& table) {
  const auto line = [](const auto& row) { return "| " + join_escaped(row, " | ", escape_markdown) + " |\n"; };
  std::string text = line(table.front()) + '|';
  for (std::size_t column = 0; column < table.front().size(); ++column)
    text += holds_numbers(table, column) ? " ---: |" : " --- |";
  text += '\n';
  for (std::size_t row = 1; row < table.size(); ++row) text += line(table[row]);
  return text;
}

std::string format_latex(const Table& table) {
  const auto line = [](const auto& row) { return join_escaped(row, " & ", escape_latex) + " \\\\\n"; };
  std::string text = "\\begin{tabular}{";
  for (std::size_t column = 0; column < table.front().size(); ++column)
    text += holds_numbers(table, column) ? 'r' : 'l';
  text += "}\n\\hline\n" + line(table.front()) + "\\hline\n";
  for (std::size_t row = 1; row < table.size(); ++row) text += line(table[row]);
  return text + "\\hline\n\\end{tabular}\n";
}

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>|#&~$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += without_control(c);
  }
  return escaped;
}

std::string escape_latex(std::string_view text) {
  static const std::map<char, std::string_view> spellings{{'\\', "\\textbackslash{}"},
                                                          {'~', "\\textasciitilde{}"},
                                                          {'^', "\\textasciicircum{}"},
                                                          {'<', "\\textless{}"},
                                                          {'>', "\\textgreater{}"},
                                                          {'|', "\\textbar{}"},
                                                          {'[', "{[}"},
                                                          {']', "{]}"},
                                                          {'*', "{*}"}};
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("&%$#_{}").find(c) != std::string_view::npos) escaped += '\\';
    escaped += spellings.contains(c) ? std::string(spellings.at(c)) : std::string(1, without_control(c));
  }
  return escaped;
}

}  // namespace halocline
