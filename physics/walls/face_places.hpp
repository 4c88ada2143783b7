#pragma once

#include "core/expression/point_evaluator.hpp"
#include "core/wall.hpp"

namespace halocline {

/// Where the faces of a wall are, by their indices. Positions rise with the indices, so a box of indices
/// bounds the positions in it.
///
/// On a side of the domain, an index is that of a face of the grid. The surface of a void passes anywhere
/// through the cells, so its indices count tiny subdivisions of them.
class FacePlaces {
 public:
  FacePlaces(const Grid& grid, const Wall& wall) : grid_(grid), wall_(wall), box_(grid.box()) {
    if (!wall.is_surface()) {
      const Index layer = grid.next_to_wall(wall.axis, wall.side);
      box_ = box_.with_range(wall.axis, layer, layer + 1).faces(wall.axis, wall.side);
    }
    for (int axis = 0; axis < grid.dimensions && wall.is_surface(); ++axis)
      box_.upper[axis] = grid.cells[axis] * subdivisions + 1;
  }

  static Index3 index_on_surface(const Grid& grid, const Position& position) {
    Index3 index{};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const Index cell = grid.cell_at(axis, position[axis]);
      const double share =
          std::clamp((position[axis] - grid.edge(axis, cell)) / grid.width(axis, cell), 0.0, 1.0);
      index[axis] = cell * subdivisions + std::llround(share * subdivisions);
    }
    return index;
  }

  /// Holds the indices of all faces.
  const Box& box() const { return box_; }

  Point point_of(const Index3& index) const {
    if (wall_.is_surface()) return point_on_surface(index);
    Position position = grid_.centre(index);
    position[wall_.axis] = grid_.edge(wall_.axis, index[wall_.axis]);
    return {position, static_cast<double>(global_index(index, grid_.cells))};
  }

 private:
  static constexpr Index subdivisions = Index{1} << 30;

  Point point_on_surface(const Index3& index) const {
    Index3 cell{};
    Position position = grid_.centre(cell);
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      cell[axis] = std::min(index[axis] / subdivisions, grid_.cells[axis] - 1);
      const double share = static_cast<double>(index[axis] - cell[axis] * subdivisions) / subdivisions;
      position[axis] = std::lerp(grid_.edge(axis, cell[axis]), grid_.edge(axis, cell[axis] + 1), share);
    }
    return {position, static_cast<double>(global_index(cell, grid_.cells))};
  }

  const Grid& grid_;
  const Wall& wall_;
  Box box_;
};

}  // namespace halocline
