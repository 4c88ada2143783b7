#pragma once

#include "core/case.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// The names under `fields`, or else u. Throws InputError.
std::vector<std::string> read_field_names(const Entry& root);

/// Reads the medium and the walls of each of `fields`, and marks the grid's axes that have walls. A flow must
/// have been read before. Throws InputError.
void read_named_fields(const Entry& root, Case& setup);

}  // namespace halocline
