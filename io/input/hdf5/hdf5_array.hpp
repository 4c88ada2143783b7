// The reader for HDF5, and so for netCDF-4 and MATLAB 7.3.
#pragma once

#include "io/input/stored_array.hpp"

namespace halocline {

/// False also if the file cannot be read.
bool is_hdf5_file(const std::filesystem::path& file);

std::unique_ptr<StoredArray> open_hdf5_array(const DatasetReference& source);

}  // namespace halocline
