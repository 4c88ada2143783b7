#pragma once

#include <array>
#include <string>

#include "core/box.hpp"

namespace halocline {

/// The axes on which values lie on the lower faces of their cells instead of at the centres.
using Stagger = std::array<bool, axis_count>;

/// A uniform grid with values at cell centres.
struct Grid {
  int dimensions = 2;
  Index3 cells{1, 1, 1};
  std::array<double, axis_count> size{1, 1, 1};
  std::array<double, axis_count> origin{};
  std::array<bool, axis_count> walled{};  ///< The other axes are periodic.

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
  bool varies_along(int axis) const { return cells[axis] > 1 || walled[axis]; }

  double cell_volume() const { return spacing(0) * spacing(1) * spacing(2); }
  double face_area(int axis) const {
    return spacing((axis + 1) % axis_count) * spacing((axis + 2) % axis_count);
  }

  /// Among the axes along which anything varies; zero if there are none.
  double longest_side() const {
    double longest = 0;
    for (int axis = 0; axis < axis_count; ++axis)
      longest = std::max(longest, varies_along(axis) ? size[axis] : 0);
    return longest;
  }

  /// The cell that an index stands for: its periodic image, or the nearest inside the walls.
  Index image(int axis, Index index) const {
    return walled[axis] ? std::clamp<Index>(index, 0, cells[axis] - 1) : wrap(index, cells[axis]);
  }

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
