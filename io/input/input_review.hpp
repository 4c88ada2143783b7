// Looks over the whole of each field that a case reads from a file, before anything else uses it.
#pragma once

#include <string>
#include <vector>

#include "core/field_input.hpp"
#include "core/run_settings.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Returns warnings, each of which starts with its key. Throws InputError if a file cannot be read, does not
/// suit the grid, or has missing or infinite values.
std::vector<std::string> review_input_files(const RunSettings& setup, const std::vector<FieldInput>& files);

/// Collective. The same, for which each rank reads only its own block. Throws SharedError.
std::vector<std::string> review_input_files(const RunSettings& setup, const std::vector<FieldInput>& files,
                                            const Communicator& communicator, const Box& owned);

}  // namespace halocline
