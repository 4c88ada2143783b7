// Packing and missing values, by the attribute conventions of the netCDF User Guide and of CF.
#pragma once

#include "io/hdf5.hpp"
#include "io/input/encoding.hpp"

namespace halocline::hdf5 {

bool is_netcdf_variable(const Handle& dataset);

/// The value that the writer chose for cells that are never written, if it chose one.
std::optional<double> chosen_fill_value(const Handle& dataset);

/// Throws Error if an attribute that changes the values is malformed.
Encoding read_encoding(const Handle& dataset);

}  // namespace halocline::hdf5
