// Looks over the whole of each field that a case reads from a file, before anything else uses it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/field_input.hpp"
#include "core/run_settings.hpp"
#include "io/input/cell_mask.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

class FileField;
struct CellCensus;

/// A field from a file, and the cells in which it need have no value.
struct FileToReview {
  const FieldInput* input;
  CellMask ignored;
};

struct InputReview {
  std::vector<std::string> warnings;  ///< Each starts with its key.

  /// While a compressed field stays open, other readers of it find its chunks already unpacked.
  std::vector<std::shared_ptr<const FileField>> kept_open;
};

/// Refuses a field with an Error, or returns its warnings. The census must be of the whole grid.
std::vector<std::string> judge_file(const DatasetReference& source, const FileField& field, const Grid& grid,
                                    const CellCensus& census);

/// Throws InputError if a file cannot be read, does not suit the grid, or has missing or infinite values.
InputReview review_input_files(const RunSettings& setup, const std::vector<FileToReview>& files);

/// Collective. The same, for which each rank reads only its own block. Throws SharedError.
InputReview review_input_files(const RunSettings& setup, const std::vector<FileToReview>& files,
                               const Communicator& communicator, const Box& owned);

}  // namespace halocline
