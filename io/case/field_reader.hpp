// Reads the keys that give a field, as an expression or as a file.
#pragma once

#include <filesystem>

#include "core/field_input.hpp"
#include "core/grid.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Resolves an input file's path, and writes the absolute path back into the case. A relative path starts at
/// the case file's folder. If it comes from --set and is not found there, the working directory is tried too.
std::filesystem::path read_input_path(const Entry& entry, const std::filesystem::path& case_file);

/// What a field's expression may use: the grid's coordinates, `random`, and with `of_time` also t.
Variables field_variables(const Grid& grid, bool of_time);

/// The keys with which a case asks for an array in a file, and one more.
std::vector<std::string> dataset_keys_and(const std::string& other);

/// Reads those keys. The caller checks that the section has no unknown ones.
DatasetReference read_dataset_reference(const Entry& section, const std::filesystem::path& case_file);

FieldInput read_field(const Entry& entry, const Variables& allowed, const std::filesystem::path& case_file);

}  // namespace halocline
