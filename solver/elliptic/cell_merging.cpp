#include "solver/elliptic/cell_merging.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

namespace halocline::elliptic {
namespace {

double cell_count(const Widths& widths) {
  double count = 1;
  for (const std::vector<double>& along : widths) count *= static_cast<double>(along.size());
  return count;
}

/// The least width along the other axes. A single narrow cell, such as an odd count leaves, does not count.
double narrowest_across(const Widths& widths, int axis) {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const int other : {(axis + 1) % axis_count, (axis + 2) % axis_count}) {
    for (std::size_t cell = 1; cell < widths[other].size(); ++cell)
      narrowest = std::min(narrowest, std::max(widths[other][cell - 1], widths[other][cell]));
  }
  return narrowest;
}

/// Merges two cells wherever that makes no cell longer than `aspect_ratio` times the narrowest across it.
CellMerging merge_up_to(const Widths& finer, double aspect_ratio) {
  CellMerging merging;
  for (int axis = 0; axis < axis_count; ++axis) {
    const std::vector<double>& widths = finer[axis];
    const double widest = aspect_ratio * narrowest_across(finer, axis);
    for (Index cell = 0; cell < std::ssize(widths); ++cell) {
      merging.first_children[axis].push_back(cell);
      double width = widths[cell];
      if (cell + 1 < std::ssize(widths) && width + widths[cell + 1] <= widest) width += widths[++cell];
      merging.widths[axis].push_back(width);
    }
    merging.first_children[axis].push_back(std::ssize(widths));
  }
  return merging;
}

}  // namespace

/// Point sweeps smooth only along the axes on which a cell is narrow, so only there may cells merge. That
/// serves for flat and stretched cells too. The limit is eased where a level would save too little.
CellMerging CellMerging::of(const Widths& finer) {
  constexpr double greatest_kept_share = 0.85;
  const double finer_count = cell_count(finer);
  for (double aspect_ratio = 3.5;; aspect_ratio *= std::numbers::sqrt2) {
    CellMerging merging = merge_up_to(finer, aspect_ratio);
    if (finer_count == 1 || cell_count(merging.widths) <= greatest_kept_share * finer_count) return merging;
  }
}

Widths sample_widths(const Grid& grid) {
  constexpr Index most_samples = 512;
  Widths widths;
  for (int axis = 0; axis < axis_count; ++axis) {
    const Index count = std::min(grid.cells[axis], most_samples);
    for (Index sample = 0; sample < count; ++sample)
      widths[axis].push_back(grid.width(axis, sample * grid.cells[axis] / count));
  }
  return widths;
}

double coarse_share(Widths widths) {
  const double finest_count = cell_count(widths);
  double total = 0;
  while (cell_count(widths) > 1) {
    widths = CellMerging::of(widths).widths;
    total += cell_count(widths);
  }
  return total / finest_count;
}

}  // namespace halocline::elliptic
