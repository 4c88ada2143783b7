#pragma once

#include <filesystem>

#include "core/material.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// The keys of a medium's properties, followed by `others`.
std::vector<std::string> property_keys_and(std::initializer_list<std::string> others);

/// Sets the properties that `physics` or a material gives, and leaves the others. Throws InputError.
void read_properties(const Entry& section, const Grid& grid, const std::filesystem::path& case_file,
                     Properties& properties);

}  // namespace halocline
