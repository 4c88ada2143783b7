// Reads the parts of a case that state its equation.
#pragma once

#include "core/flow.hpp"
#include "core/physics.hpp"
#include "io/case/field_keys.hpp"

namespace halocline {

/// Reads a field's medium, materials, contacts and walls, and marks the grid's axes that have walls.
Physics read_physics(const FieldKeys& keys, Grid& grid);

/// The same for the bodies in a computed flow, and a field that it carries.
Physics read_physics_in_flow(const FieldKeys& keys, const Grid& grid, const Flow& flow);

}  // namespace halocline
