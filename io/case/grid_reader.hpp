#pragma once

#include <filesystem>

#include "core/grid.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Reads the section `grid`. All axes come back periodic. Throws InputError.
Grid read_grid(const Entry& entry, const std::filesystem::path& case_file);

}  // namespace halocline
