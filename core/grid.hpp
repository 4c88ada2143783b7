#pragma once

#include <array>
#include <memory>
#include <numbers>
#include <string>
#include <vector>

#include "core/location.hpp"

namespace halocline {

inline constexpr std::array<char, axis_count> axis_names{'x', 'y', 'z'};

/// The name of a side of the domain, such as "x_min".
inline std::string wall_name(int axis, int side) {
  return axis_names[axis] + std::string(side == lower_side ? "_min" : "_max");
}

/// The axes on which values lie on the lower faces of their cells instead of at the centres. With two of
/// them, the values lie on corners.
using Stagger = AxisSet;

constexpr Stagger stagger_of(Location location) {
  return {location == Location::x_face, location == Location::y_face, location == Location::z_face};
}

/// A place in space, by its x, y and z.
using Position = std::array<double, axis_count>;

/// On an axisymmetric grid, x is the radius and y runs along the axis. Amounts are for a whole turn.
enum class Geometry { cartesian, axisymmetric };

/// The edges of the cells along an axis on which their widths differ.
struct Stretching {
  std::vector<double> edges;   ///< In rising order.
  std::uint64_t checksum = 0;  ///< Of the edges.
  bool is_from_file = false;
};

/// A rectilinear grid. A cell's centre is midway between its edges.
struct Grid {
  int dimensions = 2;
  Index3 cells{1, 1, 1};
  std::array<double, axis_count> size{1, 1, 1};
  std::array<double, axis_count> origin{};
  AxisSet walled{};                                                        ///< The other axes are periodic.
  std::array<std::shared_ptr<const Stretching>, axis_count> stretching{};  ///< Null for a uniform axis.
  Geometry geometry = Geometry::cartesian;

  /// Gives an axis these edges, with their origin and size. They must rise, and be one more than its cells.
  void stretch(int axis, Stretching edges);

  Box box() const { return {{}, cells}; }
  Index cell_count() const { return product(cells); }

  /// How many values a field has along each axis. Between walls there is one face more than there are cells.
  Index3 counts(Location location) const { return values_of(box(), location, walled).extents(); }

  /// The index along an axis of the cells next to its lower or upper wall.
  Index next_to_wall(int axis, int side) const { return side == lower_side ? 0 : cells[axis] - 1; }

  bool touches_wall(int axis, int side, const Index3& cell) const {
    return walled[axis] && cell[axis] == next_to_wall(axis, side);
  }

  /// The cells of a box that are next to a wall. Empty if the box does not reach that wall.
  Box layer_at_wall(int axis, int side, const Box& within) const {
    const Index inside = next_to_wall(axis, side);
    return within.intersection(within.with_range(axis, inside, inside + 1));
  }

  /// A margin of so many cells along each of the grid's axes, for Box::grown.
  Index3 margin(Index layers) const { return {layers, layers, dimensions == 3 ? layers : 0}; }

  bool is_stretched(int axis) const { return stretching[axis] != nullptr; }
  bool is_radial(int axis) const { return axis == 0 && geometry == Geometry::axisymmetric; }

  /// Whether a side of the domain is the axis of an axisymmetric grid.
  bool is_the_axis(int axis, int side) const {
    return is_radial(axis) && side == lower_side && origin[0] == 0;
  }

  bool volumes_differ_along(int axis) const { return is_stretched(axis) || is_radial(axis); }
  bool has_equal_cells() const {
    return !volumes_differ_along(0) && !volumes_differ_along(1) && !volumes_differ_along(2);
  }

  /// The mean width of the cells.
  double spacing(int axis) const { return size[axis] / static_cast<double>(cells[axis]); }

  /// A cell outside the grid has the width of its image.
  double width(int axis, Index index) const {
    if (!is_stretched(axis)) return spacing(axis);
    const Index inside = image(axis, index);
    return stretching[axis]->edges[inside + 1] - stretching[axis]->edges[inside];
  }

  /// From the centre of the cell below a face to that of the cell above it.
  double distance_across(int axis, Index face) const {
    return (width(axis, face - 1) + width(axis, face)) / 2;
  }

  double edge(int axis, Index index) const {
    return is_stretched(axis) ? stretched_edge(axis, index)
                              : origin[axis] + static_cast<double>(index) * spacing(axis);
  }
  double centre(int axis, Index index) const {
    return is_stretched(axis) ? stretched_edge(axis, index) + width(axis, index) / 2
                              : origin[axis] + (static_cast<double>(index) + 0.5) * spacing(axis);
  }
  Position centre(const Index3& cell) const {
    return {centre(0, cell[0]), centre(1, cell[1]), centre(2, cell[2])};
  }

  /// The cell of the grid that holds a position, or else the nearest one.
  Index cell_at(int axis, double position) const;
  Index3 cell_at(const Position& position) const {
    return {cell_at(0, position[0]), cell_at(1, position[1]), cell_at(2, position[2])};
  }

  double coordinate(int axis, Index index, const Stagger& stagger) const {
    return stagger[axis] ? edge(axis, index) : centre(axis, index);
  }

  /// False for a periodic axis of one cell, along which all finite differences are zero.
  bool varies_along(int axis) const { return cells[axis] > 1 || walled[axis]; }

  double mean_cell_volume() const { return spacing(0) * spacing(1) * spacing(2) * mean_circumference(); }
  double volume() const { return mean_cell_volume() * static_cast<double>(cell_count()); }

  /// The factor that one axis contributes to a cell's volume, over its mean. It is exactly 1 unless the
  /// volumes differ along the axis.
  double volume_factor(int axis, Index index) const {
    return width(axis, index) / spacing(axis) * area_factor(axis, centre(axis, image(axis, index)));
  }

  /// The factor by which the area of a face depends on its position along its normal, over its mean.
  double area_factor(int axis, double position) const {
    return is_radial(axis) ? position / mean_radius() : 1;
  }

  /// A cell's volume over the mean.
  double relative_volume(const Index3& cell) const {
    return volume_factor(0, cell[0]) * volume_factor(1, cell[1]) * volume_factor(2, cell[2]);
  }

  bool is_on_wall(int axis, Index face) const { return walled[axis] && (face <= 0 || face >= cells[axis]); }

  /// The width that a value on a face stands for: half of each cell beside the face.
  double face_width(int axis, Index face) const {
    return distance_across(axis, face) / (is_on_wall(axis, face) ? 2 : 1);
  }

  /// The volume that a value at any location stands for, over the mean cell's.
  double relative_volume(const Index3& index, Location location) const {
    double volume = relative_volume(index);
    for (int axis = 0; axis < axis_count; ++axis) {
      if (location == faces_normal_to(axis))
        volume *= face_width(axis, index[axis]) / width(axis, index[axis]);
    }
    return volume;
  }

  /// The least width of the cells along an axis.
  double least_width(int axis) const;

  /// An upper bound on the relative volumes, with room for round-off.
  double greatest_relative_volume() const;

  /// The area of a cut through a cell, normal to an axis and at a position along it.
  double section_area(int axis, const Index3& cell, double position) const;

  /// The area of a cell's lower or upper face.
  double face_area(int axis, const Index3& cell, int side) const {
    return section_area(axis, cell, edge(axis, face_of(cell, axis, side)[axis]));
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
  Index3 image(const Index3& cell) const { return {image(0, cell[0]), image(1, cell[1]), image(2, cell[2])}; }

  /// Formats one count for each of the grid's dimensions: "1024 x 512".
  std::string describe(const Index3& counts) const {
    std::string text = std::to_string(counts[0]);
    for (int axis = 1; axis < dimensions; ++axis) text += " x " + std::to_string(counts[axis]);
    return text;
  }

 private:
  double stretched_edge(int axis, Index index) const;
  double mean_radius() const { return origin[0] + size[0] / 2; }
  double mean_circumference() const { return is_radial(0) ? 2 * std::numbers::pi * mean_radius() : 1; }
};

/// The part of a box that is not beyond a wall.
inline Box within_walls(const Grid& grid, Box box) {
  for (int axis = 0; axis < axis_count; ++axis) {
    if (grid.walled[axis]) box = box.intersection(box.with_range(axis, 0, grid.cells[axis]));
  }
  return box;
}

/// A box with one more cell along each of the grid's axes, which holds the upper faces.
inline Box with_upper_faces(const Grid& grid, Box box) {
  for (int axis = 0; axis < grid.dimensions; ++axis) ++box.upper[axis];
  return box;
}

/// A cell's number in a grid of `cells`, counted from 0 with x fastest.
constexpr Index global_index(const Index3& cell, const Index3& cells) {
  return cell[0] + cells[0] * (cell[1] + cells[1] * cell[2]);
}

}  // namespace halocline
