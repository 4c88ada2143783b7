// Reads the parts of a case that state its equation.
#pragma once

#include "core/flow.hpp"
#include "core/physics.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Reads `physics`, `materials`, `contacts` and `boundaries`, and marks the grid's axes that have walls.
Physics read_physics(const Entry& root, Grid& grid, const std::filesystem::path& case_file);

/// The same for the bodies in a computed flow, and the field that it carries.
Physics read_physics_in_flow(const Entry& root, const Grid& grid, const Flow& flow,
                             const std::filesystem::path& case_file);

}  // namespace halocline
