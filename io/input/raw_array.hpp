#pragma once

#include <span>
#include <vector>

#include "io/input/data_file.hpp"
#include "io/input/number_type.hpp"
#include "io/input/stored_array.hpp"

namespace halocline {

/// An array that a file holds in one piece, without compression or padding.
struct RawArray {
  Index offset = 0;          ///< Of its first byte in the file.
  std::vector<Index> shape;  ///< Slowest first.
  NumberType type;

  /// Reads little more of the file than the part. Any thread may call this.
  void read(const DataFile& file, const ArrayPart& part, std::span<double> values) const;
};

/// Where each cell of a part comes among all the cells of an array of this shape, in rising order.
/// Dimensions that the part has beyond the shape's are ignored.
std::vector<Index> positions_in(const std::vector<Index>& shape, const ArrayPart& part);

}  // namespace halocline
