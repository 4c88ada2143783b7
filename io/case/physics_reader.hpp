// Reads the parts of a case that state its equation.
#pragma once

#include "core/physics.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// What a field's expression may use: the grid's coordinates, `random`, and with `of_time` also t.
Variables field_variables(const Grid& grid, bool of_time);

/// Reads `physics` and `boundaries`, and marks the grid's axes that have walls.
Physics read_physics(const Entry& root, Grid& grid, const std::filesystem::path& case_file);

}  // namespace halocline
