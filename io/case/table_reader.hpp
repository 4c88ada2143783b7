// Reads one table of a case, from its rows or from a file.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "core/expression/data_function.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// For a file of an earlier run, this is a stand-in that knows only what `record_table` has kept.
std::shared_ptr<const DataFunction> read_table(const Entry& entry, const std::filesystem::path& case_file);

/// Keeps in the case's text what is needed to read the case without the table's file: the checksum, and the
/// values at the constant arguments that the case calls it with.
void record_table(const Entry& entry, std::uint64_t checksum, const std::map<double, double>& constant_calls);

}  // namespace halocline
