// Which cells of a dataset have anything stored for them. HDF5 reads the others as a fill value, and reports
// no error.
#pragma once

#include <cstdint>
#include <vector>

#include "io/hdf5.hpp"
#include "io/input/stored_array.hpp"

namespace halocline::hdf5 {

/// Selects a part in a dataspace.
void select_part(const Handle& space, const ArrayPart& part, H5S_seloper_t operation = H5S_SELECT_SET);

bool is_virtual(const Handle& dataset);

class Storage {
 public:
  /// `dataset` must outlive this.
  explicit Storage(const Handle& dataset);

  bool is_complete() const { return extent_ == Extent::complete; }
  bool is_empty() const { return extent_ == Extent::nothing; }

  /// Whether something is stored for each cell of a part, which may reach beyond the dataset's end.
  /// The two selections are those with which the rest of it is read.
  std::vector<std::uint8_t> stored_cells(const Handle& in_file, const Handle& in_memory,
                                         const ArrayPart& part) const;

 private:
  enum class Extent { nothing, some_chunks, mappings, complete };

  /// The parts of the chunks that touch `part` and were written.
  std::vector<ArrayPart> written_chunks(const ArrayPart& part) const;

  const Handle& dataset_;
  Extent extent_ = Extent::complete;
  Shape chunk_;
  std::vector<Handle> mapped_;  ///< The selections of a virtual dataset that have a source.
};

}  // namespace halocline::hdf5
