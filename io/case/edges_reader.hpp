#pragma once

#include <filesystem>

#include "core/grid.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Reads the edges of one axis: a list, a file, an expression of s, or layers from the grid's origin. Evenly
/// spaced edges leave the axis uniform. Throws InputError.
void read_edges(const Entry& entry, int axis, const std::filesystem::path& case_file, Grid& grid);

}  // namespace halocline
