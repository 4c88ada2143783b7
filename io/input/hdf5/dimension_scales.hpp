#pragma once

#include "io/hdf5.hpp"
#include "io/input/stored_array.hpp"

namespace halocline::hdf5 {

/// A dataset's dimensions, with the names and coordinates that its dimension scales and labels give them.
/// netCDF's dimensions are such scales. An unlimited one may be longer than the dataset.
std::vector<Dimension> read_dimensions(const Handle& dataset);

}  // namespace halocline::hdf5
