// Reads the parts of a case that state its equation.
#pragma once

#include "core/physics.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Reads `physics`, `materials`, `contacts` and `boundaries`, and marks the grid's axes that have walls.
Physics read_physics(const Entry& root, Grid& grid, const std::filesystem::path& case_file);

}  // namespace halocline
