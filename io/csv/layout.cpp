#include "io/csv/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/text.hpp"
#include "io/csv/numbers.hpp"

namespace halocline::csv {
namespace {

/// The comma is last, since between any of the others it is a decimal mark.
constexpr std::array separators{';', '\t', blanks, ','};

/// The rows must start within this many records.
constexpr std::size_t longest_preamble = 1000;

/// Spaces separate only where nothing else does.
bool may_be_split_by_blanks(std::string_view record) {
  return record.find_first_of(";\t") == std::string_view::npos &&
         record.find(", ") == std::string_view::npos && record.find(" ,") == std::string_view::npos;
}

/// The first separator that gives a record at least `least` cells that are numbers, beside any others.
std::optional<char> separator_of(const Record& record, int least) {
  if (record.is_comment) return {};
  for (const char separator : separators) {
    if (separator == blanks && !may_be_split_by_blanks(record.text)) continue;
    const Cells cells = split_cells(record.text, separator);
    if (cells.size() >= 2 && std::ranges::count_if(cells, is_number) >= least) return separator;
  }
  return {};
}

std::string_view cell_at(const Cells& cells, std::size_t column) {
  return column < cells.size() ? cells[column] : std::string_view();
}

/// The columns with this name, or if there are none, those that have it in other capitals.
std::vector<std::size_t> columns_named(const Cells& header, const std::string& name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> similar;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (header[column] == name) exact.push_back(column);
    if (lower_case(header[column]) == lower_case(name)) similar.push_back(column);
  }
  return exact.empty() ? similar : exact;
}

class LayoutFinder {
 public:
  LayoutFinder(std::span<const Record> records, const Columns& wanted)
      : records_(records.first(std::min(records.size(), longest_preamble))), wanted_(wanted) {
    for (const Column& column : wanted) {
      if (const auto* name = std::get_if<std::string>(&column)) names_.push_back(*name);
    }
    for (const char separator : separators) {
      for (std::size_t index = 0; index < records_.size() && !names_.empty(); ++index) {
        if (count_names(index, separator) == names_.size()) headers_.push_back({separator, index});
      }
    }
  }

  Layout find() const {
    // Without a sound row, one with a single number will do. Reading it then says what is wrong.
    for (const int numbers : {2, 1}) {
      for (std::size_t row = 0; row < records_.size(); ++row) {
        if (const std::optional<Layout> layout = starting_at(row, numbers)) return *layout;
      }
    }
    if (!names_.empty() && headers_.empty()) refuse_names();
    throw Fault{records_.front().line,
                fmt::format("found no row with numbers in both columns{}; separate the columns with commas, "
                            "semicolons, tabs or spaces",
                            records_.size() == longest_preamble
                                ? fmt::format(" in the first {} lines", longest_preamble)
                                : "")};
  }

 private:
  /// A record that has all the names, if it is split by this separator.
  struct Header {
    char separator;
    std::size_t index;
  };

  Cells cells_of(std::size_t index, char separator) const {
    return split_cells(records_[index].text, separator);
  }

  std::size_t count_names(std::size_t index, char separator) const {
    const Cells cells = cells_of(index, separator);
    return std::ranges::count_if(
        names_, [&](const std::string& name) { return !columns_named(cells, name).empty(); });
  }

  /// The last one above the row. A comment serves only if nothing else does.
  std::optional<std::size_t> header_above(std::size_t row, char separator) const {
    std::optional<std::size_t> found;
    for (const Header& header : headers_) {
      if (header.separator != separator || header.index >= row) continue;
      if (!found || records_[*found].is_comment || !records_[header.index].is_comment) found = header.index;
    }
    return found;
  }

  std::size_t number_of(const Column& column, std::optional<std::size_t> header, char separator) const {
    const auto* name = std::get_if<std::string>(&column);
    if (name == nullptr) return std::get<std::size_t>(column);
    const std::vector<std::size_t> found = columns_named(cells_of(*header, separator), *name);
    if (found.size() > 1) {
      throw Fault{records_[*header].line,
                  fmt::format("columns {} and {} are both called '{}'; give a number instead", found[0] + 1,
                              found[1] + 1, *name)};
    }
    return found.front();
  }

  int count_cells(std::size_t row, const Layout& layout, bool (*qualifies)(std::string_view)) const {
    const Cells cells = cells_of(row, layout.separator);
    return static_cast<int>(std::ranges::count_if(
        layout.columns, [&](std::size_t column) { return qualifies(cell_at(cells, column)); }));
  }

  /// The layout, if this row has so many numbers in the wanted columns.
  std::optional<Layout> starting_at(std::size_t row, int numbers) const {
    const std::optional<char> separator = separator_of(records_[row], numbers);
    if (!separator) return {};
    const std::optional<std::size_t> header = header_above(row, *separator);
    if (!names_.empty() && !header) return {};
    Layout layout{*separator,
                  {number_of(wanted_[0], header, *separator), number_of(wanted_[1], header, *separator)},
                  row};
    if (count_cells(row, layout, is_number) < numbers) return {};
    for (std::size_t above = row; above-- > (header ? *header + 1 : 0);) {
      if (records_[above].is_comment) continue;
      if (count_cells(above, layout, is_number) == 0 && count_cells(above, layout, starts_as_number) < 2)
        break;
      layout.first_row = above;
    }
    if (header || layout.separator == ',')
      require_fitting_header(layout, header ? header : widest_above(layout));
    return layout;
  }

  /// The record with the most cells above the rows, unless that is a mere title.
  std::optional<std::size_t> widest_above(const Layout& layout) const {
    std::optional<std::size_t> widest;
    std::size_t most_cells = 1;
    for (std::size_t index = 0; index < layout.first_row; ++index) {
      const std::size_t cells = cells_of(index, layout.separator).size();
      if (records_[index].is_comment || cells <= most_cells) continue;
      widest = index;
      most_cells = cells;
    }
    return widest;
  }

  /// Decimal commas between commas, or spaces within names, would put other columns under the names.
  void require_fitting_header(const Layout& layout, std::optional<std::size_t> header) const {
    if (!header) return;
    const std::size_t names = cells_of(*header, layout.separator).size();
    const std::size_t cells = filled_width(cells_of(layout.first_row, layout.separator));
    if (layout.separator == blanks ? names == cells : names >= cells) return;
    throw Fault{
        records_[layout.first_row].line,
        fmt::format("this row has {} cells, but the header on line {} has {}; {}", cells,
                    records_[*header].line, names,
                    layout.separator == ',' ? "decimal commas need semicolons or tabs between the cells"
                                            : "give the columns by number")};
  }

  /// Takes the record above the numbers that has the most names, or else the most cells, for the header.
  [[noreturn]] void refuse_names() const {
    const auto is_row = [](const Record& record) { return separator_of(record, 2).has_value(); };
    const std::size_t end = std::ranges::find_if(records_, is_row) - records_.begin();
    if (end == 0) {
      throw Fault{records_.front().line,
                  fmt::format("there is no header to name '{}'; give the columns by number", names_.front())};
    }
    const char separator = separator_of(records_[std::min(end, records_.size() - 1)], 1).value_or(',');
    const auto promise = [&](std::size_t index) {
      return std::pair(count_names(index, separator), filled_width(cells_of(index, separator)));
    };
    std::size_t header = 0;
    for (std::size_t index = 1; index < end; ++index) {
      if (promise(index) > promise(header)) header = index;
    }
    const Cells cells = cells_of(header, separator);
    const std::string& name = columns_named(cells, names_.front()).empty() ? names_.front() : names_.back();
    throw Fault{records_[header].line, fmt::format("no column is called '{}'; {}", name,
                                                   suggest(name, {cells.begin(), cells.end()}))};
  }

  std::span<const Record> records_;
  const Columns& wanted_;
  std::vector<std::string> names_;  ///< Of the columns that are wanted by name.
  std::vector<Header> headers_;
};

}  // namespace

Layout find_layout(std::span<const Record> records, const Columns& wanted) {
  return LayoutFinder(records, wanted).find();
}

}  // namespace halocline::csv
