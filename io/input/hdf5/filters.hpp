// The filters with which chunks are compressed.
#pragma once

#include <optional>
#include <string>

#include "io/hdf5.hpp"

namespace halocline::hdf5 {

/// Lets HDF5 read a dataset even if it is compressed with LZF, which h5py has built in and HDF5 does not.
void prepare_filters(const Handle& dataset);

bool has_filters(const Handle& dataset);

/// If the dataset names a filter that is not available, a message that names it and converts the file.
std::optional<std::string> describe_absent_filter(const Handle& dataset);

/// After a read has failed, throws an Error with the cause.
[[noreturn]] void fail_to_read(const Handle& dataset);

}  // namespace halocline::hdf5
