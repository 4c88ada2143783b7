// The reader for TIFF images and stacks.
#pragma once

#include <string_view>

#include "io/input/stored_array.hpp"

namespace halocline {

/// Whether a file that starts with these bytes is a TIFF or a BigTIFF.
bool starts_tiff_file(std::string_view start);

std::unique_ptr<StoredArray> open_tiff_array(const DatasetReference& source);

}  // namespace halocline
