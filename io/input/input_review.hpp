// Looks over the whole of each field that a case reads from a file, before anything else uses it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/field_input.hpp"
#include "core/run_settings.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

class FileField;

struct InputReview {
  std::vector<std::string> warnings;  ///< Each starts with its key.

  /// While a compressed field stays open, other readers of it find its chunks already unpacked.
  std::vector<std::shared_ptr<const FileField>> kept_open;
};

/// Throws InputError if a file cannot be read, does not suit the grid, or has missing or infinite values.
InputReview review_input_files(const RunSettings& setup, const std::vector<FieldInput>& files);

/// Collective. The same, for which each rank reads only its own block. Throws SharedError.
InputReview review_input_files(const RunSettings& setup, const std::vector<FieldInput>& files,
                               const Communicator& communicator, const Box& owned);

}  // namespace halocline
