// The reader for NumPy's .npy.
#pragma once

#include <string_view>

#include "io/input/stored_array.hpp"

namespace halocline {

/// Whether a file that starts with these bytes is one.
bool starts_npy_file(std::string_view start);

std::unique_ptr<StoredArray> open_npy_array(const DatasetReference& source);

}  // namespace halocline
