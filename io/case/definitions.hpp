#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "io/case/entry.hpp"

namespace halocline {

/// Reads a case's constants and tables into the context of its entries. Each kind may use the other, so a
/// table is read when it is first called. This must live as long as entries are read.
class Definitions {
 public:
  /// Throws InputError.
  Definitions(const Entry& root, EntryContext& context, std::filesystem::path case_file);
  Definitions(const Definitions&) = delete;
  Definitions& operator=(const Definitions&) = delete;

  /// Once all expressions are read, keeps in the case's text what a later reader needs of the tables' files.
  void record_tables() const;

  std::map<std::string, std::uint64_t> table_checksums() const;

 private:
  struct NamedTable {
    std::shared_ptr<const DataFunction> function;
    std::map<double, double> constant_calls;
  };

  void declare_table(const std::string& name, EntryContext& context);
  void read_constant(const Entry& entry, const std::string& name, EntryContext& context) const;
  NamedTable& table(const std::string& name);
  Expression call(const std::string& name, Expression argument);

  Entry section_;
  std::filesystem::path case_file_;
  std::map<std::string, NamedTable> tables_;  ///< One that is being read has no function yet.
  int nesting_ = 0;                           ///< How many are being read.
};

}  // namespace halocline
