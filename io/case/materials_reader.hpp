#pragma once

#include <filesystem>

#include "core/physics.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Reads `materials` and `contacts`, after `physics` has been read. Throws InputError.
void read_materials(const Entry& root, const Grid& grid, const std::filesystem::path& case_file,
                    Physics& physics);

}  // namespace halocline
