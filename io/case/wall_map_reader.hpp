#pragma once

#include <filesystem>

#include "core/grid.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Reads a file with a value for each face of a wall. Gives an expression that looks the value up. Throws
/// InputError.
Expression read_wall_map(const Entry& entry, const Grid& grid, int axis, int side,
                         const std::filesystem::path& case_file);

}  // namespace halocline
