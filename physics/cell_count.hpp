#pragma once

#include "core/text.hpp"
#include "io/input/field_sampler.hpp"

namespace halocline {

/// Cells that have something in common.
struct CellCount {
  Index count = 0;
  Index3 first{};

  void merge(const CellCount& other) {
    if (count == 0 || (other.count > 0 && other.first < first)) first = other.first;
    count += other.count;
  }
};

/// "9 cells (first at x = 0.5, y = 1)".
inline std::string describe(const CellCount& cells, const Grid& grid) {
  return count_of(cells.count, "cell") + " (first at " + describe_position(grid, cells.first) + ")";
}

}  // namespace halocline
