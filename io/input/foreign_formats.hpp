// Files that hold data in a format that has no reader here.
#pragma once

#include "core/field_input.hpp"

namespace halocline {

/// Throws an Error that names the file's format and, where one is known, a command that converts it.
[[noreturn]] void refuse_foreign_file(const DatasetReference& source);

/// A name beside `file` that no file has yet, for a converted copy.
std::filesystem::path converted_name(const std::filesystem::path& file, const std::string& extension);

}  // namespace halocline
