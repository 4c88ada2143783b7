// Decides which of an array's dimensions is which axis of the grid.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/input/stored_array.hpp"

namespace halocline {

struct AxisMatch {
  /// For each axis of the grid, the array's dimension. An axis of one cell has none.
  std::array<std::optional<std::size_t>, axis_count> dimension_of{};

  ArrayPart part;  ///< All of the array that the field uses.
  std::vector<std::string> warnings;
};

/// Throws Error if the array's shape, or the source's `index` or `axes`, does not suit the grid.
AxisMatch match_axes(const StoredArray& array, const DatasetReference& source, const Grid& grid);

}  // namespace halocline
