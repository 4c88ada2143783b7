// Reads the keys that give a field, as an expression or as a file.
#pragma once

#include <filesystem>

#include "core/field_input.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Resolves an input file's path, and writes the absolute path back into the case. A relative path starts at
/// the case file's folder. If it comes from --set and is not found there, the working directory is tried too.
std::filesystem::path read_input_path(const Entry& entry, const std::filesystem::path& case_file);

FieldInput read_field(const Entry& entry, const Variables& allowed, const std::filesystem::path& case_file);

}  // namespace halocline
