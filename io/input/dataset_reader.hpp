#pragma once

#include "core/field_input.hpp"
#include "io/hdf5.hpp"
#include "kernels/fields/field_view.hpp"

namespace halocline {

/// Reads parts of a field of a snapshot or checkpoint, exactly as it is stored. Not collective. The fields
/// that a case names are read by FileField, which follows the conventions of their files.
class DatasetReader {
 public:
  /// The dataset's shape must be the field's, such as [ny][nx], after any leading axes of length 1.
  DatasetReader(const DatasetReference& source, const Grid& grid, Location location = Location::centre);

  /// Fills a packed view in host memory.
  void read(const FieldView& slab) const;

 private:
  hdf5::Handle dataset_;
  int dimensions_;
};

}  // namespace halocline
