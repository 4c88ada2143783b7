// Reads the sections of a case that every model has. Each function throws InputError.
#pragma once

#include "core/run_settings.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// `end` or `steps` of the section `time`, whose other keys are the model's.
Interval read_end(const Entry& section);

OutputSettings read_output(const Entry& entry, const Grid& grid, const std::filesystem::path& case_file);
CheckpointSettings read_checkpoint(const Entry& entry);
ComputeSettings read_compute(const Entry& entry, int dimensions);

}  // namespace halocline
