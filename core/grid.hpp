#pragma once

#include <array>
#include <string>

#include "core/location.hpp"

namespace halocline {

inline constexpr std::array<char, axis_count> axis_names{'x', 'y', 'z'};

/// The axes on which values lie on the lower faces of their cells instead of at the centres. With two of
/// them, the values lie on corners.
using Stagger = std::array<bool, axis_count>;

constexpr Stagger stagger_of(Location location) {
  return {location == Location::x_face, location == Location::y_face, location == Location::z_face};
}

/// A uniform Cartesian grid.
struct Grid {
  int dimensions = 2;
  Index3 cells{1, 1, 1};
  std::array<double, axis_count> size{1, 1, 1};
  std::array<double, axis_count> origin{};
  std::array<bool, axis_count> walled{};  ///< The other axes are periodic.

  Box box() const { return {{}, cells}; }
  Index cell_count() const { return product(cells); }

  /// How many values a field has along each axis. Between walls there is one face more than there are cells.
  Index3 counts(Location location) const { return values_of(box(), location, walled).extents(); }

  /// The index along an axis of the cells next to its lower or upper wall.
  Index next_to_wall(int axis, int side) const { return side == lower_side ? 0 : cells[axis] - 1; }

  double spacing(int axis) const { return size[axis] / static_cast<double>(cells[axis]); }
  double edge(int axis, Index index) const {
    return origin[axis] + static_cast<double>(index) * spacing(axis);
  }
  double centre(int axis, Index index) const {
    return origin[axis] + (static_cast<double>(index) + 0.5) * spacing(axis);
  }

  double coordinate(int axis, Index index, const Stagger& stagger) const {
    return stagger[axis] ? edge(axis, index) : centre(axis, index);
  }

  /// False for a periodic axis of one cell, along which all finite differences are zero.
  bool varies_along(int axis) const { return cells[axis] > 1 || walled[axis]; }

  double cell_volume() const { return spacing(0) * spacing(1) * spacing(2); }
  double face_area(int axis) const {
    return spacing((axis + 1) % axis_count) * spacing((axis + 2) % axis_count);
  }

  /// The greatest length among the axes along which anything varies, or zero if there is no such axis.
  double longest_side() const {
    double longest = 0;
    for (int axis = 0; axis < axis_count; ++axis)
      longest = std::max(longest, varies_along(axis) ? size[axis] : 0);
    return longest;
  }

  /// Maps any index to a cell of the grid: wraps it on a periodic axis, and clamps it between walls.
  Index image(int axis, Index index) const {
    return walled[axis] ? std::clamp<Index>(index, 0, cells[axis] - 1) : wrap(index, cells[axis]);
  }

  /// Formats one count for each of the grid's dimensions: "1024 x 512".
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
