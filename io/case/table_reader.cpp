#include "io/case/table_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/expression/linear_table.hpp"
#include "core/text.hpp"
#include "io/case/field_reader.hpp"
#include "io/csv/table_rows.hpp"
#include "io/files.hpp"

namespace halocline {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{1} << 29;
constexpr Index max_table_columns = 1'000'000;

/// Has the checksum of a file's table, and its values at the arguments that were recorded.
class StandInTable final : public DataFunction {
 public:
  StandInTable(std::uint64_t checksum, std::vector<TableRow> known)
      : checksum_(checksum), known_(known.empty() ? std::vector<TableRow>(1) : std::move(known)) {}

  double operator()(double argument) const override { return known_(argument); }
  Bounds over(const Bounds& argument) const override { return known_.over(argument); }
  std::uint64_t checksum() const override { return checksum_; }

 private:
  std::uint64_t checksum_;
  LinearTable known_;
};

std::vector<TableRow> read_listed_rows(const Entry& entry) {
  const std::vector<Entry> items = entry.items("rows such as [[0, 1], [10, 2.5]], or {file: table.csv}");
  std::vector<TableRow> rows;
  for (const Entry& item : items) {
    const std::vector<Entry> cells = item.items("a row such as [0, 1]");
    if (cells.size() != 2) {
      item.fail(
          fmt::format("row {} has {}, but needs an argument and a value{}", rows.size() + 1,
                      count_of(std::ssize(cells), "number"),
                      cells.size() > 2 ? "; a decimal comma splits a number in two, so use a point" : ""));
    }
    rows.push_back({cells[0].number(), cells[1].number()});
  }
  if (const std::optional<TableFault> fault = find_table_fault(rows))
    items[fault->row].fail(fmt::format("row {}: {}", fault->row + 1, fault->problem));
  return rows;
}

csv::Options read_csv_options(const Entry& section) {
  csv::Options options;
  if (section["decimal"].given())
    options.decimal_mark = section["decimal"].choice<char>({{"point", '.'}, {"comma", ','}});
  if (!section["columns"].given()) return options;
  const std::vector<Entry> columns = section["columns"].items("two columns, such as [time, level] or [1, 3]");
  if (columns.size() != 2) section["columns"].fail("expected two columns: the argument's and the value's");
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].text().find_first_not_of("-0123456789") == std::string::npos) {
      options.columns[i] = static_cast<std::size_t>(columns[i].whole_number(1, max_table_columns) - 1);
    } else {
      options.columns[i] = columns[i].text();
    }
  }
  return options;
}

std::string read_table_bytes(const std::filesystem::path& file) {
  // A pipe would give its rows to one rank alone, and only once.
  std::error_code ignored;
  if (std::filesystem::is_other(file, ignored))
    throw Error(fmt::format("'{}' is not a regular file", file.string()));
  std::string bytes = read_file(file, max_table_bytes + 1);
  if (bytes.size() > max_table_bytes) {
    throw Error(fmt::format("'{}' is larger than the {} that a table may have", file.string(),
                            format_bytes(max_table_bytes)));
  }
  return bytes;
}

std::vector<TableRow> read_rows_of_file(const Entry& entry, const std::filesystem::path& file,
                                        const csv::Options& options) {
  try {
    return csv::read_table_rows(read_table_bytes(file), options);
  } catch (const csv::Fault& fault) {
    entry.fail(fmt::format("{}:{}: {}", file.string(), fault.line, fault.problem));
  } catch (const Error& error) {
    entry.fail(error.what());
  }
}

std::shared_ptr<const DataFunction> read_stand_in_table(const Entry& recorded) {
  const std::uint64_t checksum = recorded["checksum"].checksum();
  return std::make_shared<StandInTable>(
      checksum, recorded["values"].given() ? read_listed_rows(recorded["values"]) : std::vector<TableRow>());
}

}  // namespace

std::shared_ptr<const DataFunction> read_table(const Entry& entry, const std::filesystem::path& case_file) {
  if (!entry.is_map()) {
    std::vector<TableRow> rows = read_listed_rows(entry);
    if (rows.empty()) entry.fail("a table needs at least one row");
    return std::make_shared<LinearTable>(std::move(rows));
  }
  const Entry& section = entry.section({"file", "columns", "decimal", "recorded"});
  const std::filesystem::path file = read_input_path(section["file"], case_file);
  const csv::Options options = read_csv_options(section);
  if (entry.uses_stand_ins()) return read_stand_in_table(section["recorded"]);
  return std::make_shared<LinearTable>(read_rows_of_file(entry, file, options));
}

void record_table(const Entry& entry, std::uint64_t checksum,
                  const std::map<double, double>& constant_calls) {
  if (!entry.is_map()) return;
  std::vector<std::string> rows;
  rows.reserve(constant_calls.size());
  for (const auto& [argument, value] : constant_calls)
    rows.push_back(fmt::format("[{}, {}]", argument, value));
  const std::string values = rows.empty() ? "" : fmt::format(", values: [{}]", fmt::join(rows, ", "));
  entry.record("recorded", fmt::format("{{checksum: {}{}}}", format_checksum(checksum), values));
}

}  // namespace halocline
