// Reads the boundary conditions of a case. Each function throws InputError.
#pragma once

#include "core/flow.hpp"
#include "core/wall.hpp"
#include "io/case/field_keys.hpp"

namespace halocline {

/// Reads `boundaries`, and marks the grid's axes that have walls. The axis of an axisymmetric grid becomes an
/// insulated wall.
std::vector<Wall> read_walls(const FieldKeys& keys, Grid& grid);

/// Reads the `boundaries` of a field that a computed flow carries. It has the flow's walls, which are
/// insulated unless named.
std::vector<Wall> read_walls_in_flow(const FieldKeys& keys, const Grid& grid, const Flow& flow);

/// Reads the `surface` of a void, which may be absent.
Wall read_surface(const FieldKeys& keys, const std::string& void_name, const Grid& grid);

}  // namespace halocline
