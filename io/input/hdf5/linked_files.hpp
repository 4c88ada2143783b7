// Datasets whose values lie in other files: virtual datasets, and external storage. If such a file is lost or
// too short, HDF5 may read a fill value in its place and report no error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/input/stored_array.hpp"

namespace halocline::hdf5 {

/// The folder of the dataset's file, if its external storage lies there. HDF5 itself would look only in the
/// working directory.
std::optional<std::filesystem::path> folder_of_external_storage(const Handle& dataset);

/// For each source of a virtual dataset, the cells that it gives.
std::vector<Handle> mapped_selections(const Handle& dataset);

bool selection_touches(const Handle& selection, const ArrayPart& part);

struct LinkFindings {
  std::vector<std::string> warnings;
  std::optional<std::string> absent_filter;  ///< Why a source may prove unreadable.
};

/// Throws Error if a file that holds some of `part` is lost or too short. The messages continue a sentence
/// that names the dataset.
LinkFindings check_linked_files(const Handle& dataset, const ArrayPart& part);

}  // namespace halocline::hdf5
