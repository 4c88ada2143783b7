#pragma once

#include <filesystem>

#include "core/flow.hpp"
#include "core/precision.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Reads `flow` and `time.courant`, and marks the grid's axes that have walls. Throws InputError.
Flow read_flow(const Entry& root, Grid& grid, Precision precision, const std::filesystem::path& case_file);

}  // namespace halocline
