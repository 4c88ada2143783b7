// Chooses the cells of the next coarser level, from the widths along each axis.
#pragma once

#include <array>
#include <vector>

#include "core/grid.hpp"

namespace halocline::elliptic {

using Widths = std::array<std::vector<double>, axis_count>;

/// A coarse cell has one or two finer cells along each axis.
struct CellMerging {
  /// The result has fewer cells, unless there is only one.
  static CellMerging of(const Widths& finer);

  std::array<std::vector<Index>, axis_count> first_children;  ///< And then the finer level's count.
  Widths widths;
};

/// An even sample of a grid's widths, which is enough for an estimate of its levels.
Widths sample_widths(const Grid& grid);

/// The cells of all coarser levels together, for each cell of the finest. Cubes give a seventh.
double coarse_share(Widths widths);

}  // namespace halocline::elliptic
