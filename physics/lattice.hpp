#pragma once

#include <algorithm>

#include "core/expression/bounds_evaluator.hpp"
#include "core/expression/point_evaluator.hpp"
#include "core/grid.hpp"

namespace halocline {

/// The points at which a grid samples an expression: its cell centres, faces or corners, or those of one
/// wall. Each point stands for the cell around it.
class Lattice {
 public:
  using Position = std::array<double, axis_count>;
  using Extent = std::array<Range, axis_count>;

  Lattice(const Grid& grid, const Stagger& stagger) : grid_(grid), stagger_(stagger), box_(grid.box()) {
    for (int axis = 0; axis < axis_count; ++axis) {
      if (stagger[axis] && grid.walled[axis]) ++box_.upper[axis];
      spans_[axis] = axis < grid.dimensions && grid.varies_along(axis);
    }
  }

  static Lattice of_wall(const Grid& grid, int axis, int side) {
    Lattice lattice(grid, stagger_of(faces_normal_to(axis)));
    const Index face = side == lower_side ? 0 : grid.cells[axis];
    lattice.box_ = lattice.box_.with_range(axis, face, face + 1);
    lattice.spans_[axis] = false;
    return lattice;
  }

  const Grid& grid() const { return grid_; }
  const Box& box() const { return box_; }

  /// Whether the cells have a width along an axis. They have none across a wall, or along an axis that drops
  /// out.
  bool spans(int axis) const { return spans_[axis]; }
  double spacing(int axis) const { return spans(axis) ? grid_.spacing(axis) : 0; }
  Range domain(int axis) const { return {grid_.origin[axis], grid_.origin[axis] + grid_.size[axis]}; }

  Position position(const Index3& index) const {
    return {grid_.coordinate(0, index[0], stagger_), grid_.coordinate(1, index[1], stagger_),
            grid_.coordinate(2, index[2], stagger_)};
  }

  /// What the cells of a box cover, within the domain.
  Extent extent(const Box& box) const {
    Extent result;
    for (int axis = 0; axis < axis_count; ++axis) {
      const double first = grid_.coordinate(axis, box.lower[axis], stagger_) - spacing(axis) / 2;
      const double last = grid_.coordinate(axis, box.upper[axis] - 1, stagger_) + spacing(axis) / 2;
      result[axis] = {std::max(first, domain(axis).lowest), std::min(last, domain(axis).highest)};
    }
    return result;
  }

  /// The cells within `reach` of one. They stop at walls, and go on across a periodic edge.
  Box around(const Index3& index, Index reach) const {
    Box result = Box::of_cell(index);
    for (int axis = 0; axis < axis_count; ++axis) {
      if (!spans(axis)) continue;
      const Index first =
          grid_.walled[axis] ? std::max(index[axis] - reach, box_.lower[axis]) : index[axis] - reach;
      const Index end =
          grid_.walled[axis] ? std::min(index[axis] + reach + 1, box_.upper[axis]) : index[axis] + reach + 1;
      result = result.with_range(axis, first, end);
    }
    return result;
  }

  /// False beyond a wall.
  bool has(const Position& position) const {
    return std::ranges::none_of(std::array{0, 1, 2}, [&](int axis) {
      return spans(axis) && grid_.walled[axis] &&
             (position[axis] < domain(axis).lowest || position[axis] > domain(axis).highest);
    });
  }

  /// The point at a position, or at its periodic image. Beyond a wall, it is on the wall.
  Point point(Position position) const {
    Index3 cell{};
    for (int axis = 0; axis < axis_count; ++axis) {
      const double offset = position[axis] - grid_.origin[axis];
      if (!grid_.walled[axis]) position[axis] -= grid_.size[axis] * std::floor(offset / grid_.size[axis]);
      position[axis] = std::clamp(position[axis], domain(axis).lowest, domain(axis).highest);
      cell[axis] =
          grid_.image(axis, static_cast<Index>((position[axis] - grid_.origin[axis]) / grid_.spacing(axis)));
    }
    return {position, static_cast<double>(global_index(cell, grid_.cells))};
  }

  /// An extent at some times, with a stride of one cell along every axis.
  Region region(const Extent& extent, const Range& times) const {
    Region result;
    for (int axis = 0; axis < axis_count; ++axis)
      result[static_cast<Variable>(axis)] = {extent[axis], spacing(axis)};
    result[Variable::t] = {times};
    result[Variable::cell] = {{0, static_cast<double>(grid_.cell_count())}};
    return result;
  }

 private:
  Grid grid_;
  Stagger stagger_;
  Box box_;
  std::array<bool, axis_count> spans_{};
};

}  // namespace halocline
