#pragma once

#include "core/physics.hpp"
#include "io/case/field_keys.hpp"

namespace halocline {

/// Reads `materials` and `contacts` for one field, whose own medium has been read. Throws InputError.
void read_materials(const FieldKeys& keys, const Grid& grid, Physics& physics);

}  // namespace halocline
