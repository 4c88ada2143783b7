#pragma once

#include <array>
#include <string>

#include "core/box.hpp"

namespace halocline {

/// A uniform grid with values at cell centres.
struct Grid {
  int dimensions = 2;
  Index3 cells{1, 1, 1};
  std::array<double, axis_count> size{1, 1, 1};
  std::array<double, axis_count> origin{};

  Box box() const { return {{}, cells}; }
  Index cell_count() const { return product(cells); }

  double spacing(int axis) const { return size[axis] / static_cast<double>(cells[axis]); }
  double edge(int axis, Index index) const {
    return origin[axis] + static_cast<double>(index) * spacing(axis);
  }
  double centre(int axis, Index index) const {
    return origin[axis] + (static_cast<double>(index) + 0.5) * spacing(axis);
  }

  /// A periodic axis of one cell has no differences along it.
  bool varies_along(int axis) const { return cells[axis] > 1; }

  /// Counts on this grid's axes as users read them: "1024 x 512".
  std::string describe(const Index3& counts) const {
    std::string text = std::to_string(counts[0]);
    for (int axis = 1; axis < dimensions; ++axis) text += " x " + std::to_string(counts[axis]);
    return text;
  }
};

/// A cell's number in a grid of `cells`, counted from 0 with x fastest.
constexpr Index global_index(const Index3& cell, const Index3& cells) {
  return cell[0] + cells[0] * (cell[1] + cells[1] * cell[2]);
}

}  // namespace halocline
