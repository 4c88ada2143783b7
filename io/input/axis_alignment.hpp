// Lays a dimension's positions along an axis of the grid, by its coordinates.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/input/stored_array.hpp"

namespace halocline {

/// Neighbouring cells of an axis whose values are neighbours in the array.
struct CellRun {
  Index first_cell = 0;
  Index length = 0;
  Index first_position = 0;  ///< Of the first cell, in the array.
  Index step = 1;            ///< 1, or -1 if the array runs the other way.

  Index position_of(Index cell) const { return first_position + step * (cell - first_cell); }
};

struct AxisAlignment {
  std::vector<CellRun> runs;            ///< They cover the axis, in order.
  std::optional<std::string> mismatch;  ///< How the coordinates disagree with the grid, if they do.

  /// The runs, cut to the cells from `first` up to but not including `last`.
  std::vector<CellRun> runs_within(Index first, Index last) const;
};

/// The dimension must be as long as the axis.
AxisAlignment align_axis(const Dimension& dimension, const Grid& grid, int axis);

}  // namespace halocline
