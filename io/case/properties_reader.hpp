#pragma once

#include "core/material.hpp"
#include "io/case/field_keys.hpp"

namespace halocline {

/// The keys of a medium's properties, followed by `others`.
std::vector<std::string> property_keys_and(std::initializer_list<std::string> others);

inline bool gives_conductivity(const Entry& section) {
  return section["diffusivity"].given() || section["conductivity"].given();
}

/// Sets the properties that `physics` or a material gives, and leaves the others. Throws InputError.
void read_properties(const Entry& section, const FieldKeys& keys, const Grid& grid, Properties& properties);

}  // namespace halocline
