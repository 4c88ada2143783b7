#include "io/case/definitions.hpp"

#include <fmt/format.h>

#include "core/expression/linear_table.hpp"
#include "io/case/table_reader.hpp"

namespace halocline {
namespace {

constexpr int max_table_nesting = 8;

}  // namespace

Definitions::Definitions(const Entry& root, EntryContext& context, std::filesystem::path case_file)
    : section_(root["tables"]), case_file_(std::move(case_file)) {
  for (const std::string& name : section_.keys()) declare_table(name, context);
  for (const std::string& name : root["constants"].keys())
    read_constant(root["constants"][name], name, context);
  for (const std::string& name : section_.keys()) table(name);
}

void Definitions::record_tables() const {
  for (const auto& [name, table] : tables_)
    record_table(section_[name], table.function->checksum(), table.constant_calls);
}

std::map<std::string, std::uint64_t> Definitions::table_checksums() const {
  std::map<std::string, std::uint64_t> checksums;
  for (const auto& [name, table] : tables_) checksums[name] = table.function->checksum();
  return checksums;
}

void Definitions::declare_table(const std::string& name, EntryContext& context) {
  try {
    check_table_name(name);
  } catch (const InputError& error) {
    section_[name].fail(error.what());
  }
  context.tables[name] = [this, name](Expression argument) { return call(name, std::move(argument)); };
}

void Definitions::read_constant(const Entry& entry, const std::string& name, EntryContext& context) const {
  try {
    check_constant_name(name);
  } catch (const InputError& error) {
    entry.fail(error.what());
  }
  if (section_[name].given()) entry.fail("a table has this name too; give one of them another");
  const double value = entry.number();
  context.constants[name] = value;
}

Definitions::NamedTable& Definitions::table(const std::string& name) {
  const auto [place, is_new] = tables_.try_emplace(name);
  NamedTable& found = place->second;
  if (found.function) return found;
  if (!is_new) throw InputError(fmt::format("the table '{}' is defined by itself", name));
  if (++nesting_ > max_table_nesting)
    throw InputError(fmt::format("tables are defined by later tables more than {} deep", max_table_nesting));
  found.function = read_table(section_[name], case_file_);
  --nesting_;
  return found;
}

Expression Definitions::call(const std::string& name, Expression argument) {
  NamedTable& called = table(name);
  if (const std::optional<double> constant = argument.constant(); constant && !std::isnan(*constant)) {
    // No row lies beyond this size, and a greater argument could not be recorded as one.
    const double recorded = std::clamp(*constant, -greatest_in_table, greatest_in_table) + 0.0;
    called.constant_calls[recorded] = (*called.function)(*constant);
  }
  return {called.function, std::move(argument)};
}

}  // namespace halocline
