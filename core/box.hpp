#pragma once

#include "core/index.hpp"

namespace halocline {

/// A half-open range of global cell indices. A 2D box is one cell thick in z.
struct Box {
  Index3 lower{};
  Index3 upper{};

  constexpr Index extent(int axis) const { return std::max<Index>(upper[axis] - lower[axis], 0); }
  constexpr Index3 extents() const { return {extent(0), extent(1), extent(2)}; }
  constexpr Index volume() const { return product(extents()); }
  constexpr bool empty() const { return volume() == 0; }

  /// The number of rows, which run along x.
  constexpr Index rows() const { return extent(1) * extent(2); }

  /// The first cell of a row, counting rows with y fastest.
  constexpr Index3 row_start(Index row) const {
    return {lower[0], lower[1] + row % extent(1), lower[2] + row / extent(1)};
  }

  constexpr Box grown(const Index3& margin) const {
    return {{lower[0] - margin[0], lower[1] - margin[1], lower[2] - margin[2]},
            {upper[0] + margin[0], upper[1] + margin[1], upper[2] + margin[2]}};
  }

  /// The lower or the upper faces of these cells along an axis.
  constexpr Box faces(int axis, int side) const {
    return {face_of(lower, axis, side), face_of(upper, axis, side)};
  }

  constexpr Box moved(const Index3& by) const {
    return {{lower[0] + by[0], lower[1] + by[1], lower[2] + by[2]},
            {upper[0] + by[0], upper[1] + by[1], upper[2] + by[2]}};
  }

  constexpr Box shrunk(const Index3& margin) const { return grown({-margin[0], -margin[1], -margin[2]}); }

  /// This box with its range on one axis replaced.
  constexpr Box with_range(int axis, Index first, Index last) const {
    Box result = *this;
    result.lower[axis] = first;
    result.upper[axis] = last;
    return result;
  }

  /// The lower and the upper half along an axis.
  constexpr std::array<Box, 2> halves(int axis) const {
    const Index middle = lower[axis] + extent(axis) / 2;
    return {with_range(axis, lower[axis], middle), with_range(axis, middle, upper[axis])};
  }

  constexpr Box intersection(const Box& other) const {
    Box result;
    for (int axis = 0; axis < axis_count; ++axis) {
      result.lower[axis] = std::max(lower[axis], other.lower[axis]);
      result.upper[axis] = std::min(upper[axis], other.upper[axis]);
    }
    return result;
  }

  /// The least box that holds both.
  constexpr Box hull(const Box& other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    Box result;
    for (int axis = 0; axis < axis_count; ++axis) {
      result.lower[axis] = std::min(lower[axis], other.lower[axis]);
      result.upper[axis] = std::max(upper[axis], other.upper[axis]);
    }
    return result;
  }

  /// The place of one of its cells among all, with x fastest.
  constexpr Index offset_of(const Index3& cell) const {
    return cell[0] - lower[0] +
           (upper[0] - lower[0]) * (cell[1] - lower[1] + (upper[1] - lower[1]) * (cell[2] - lower[2]));
  }

  static constexpr Box of_cell(const Index3& cell) { return {cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}}; }
  constexpr bool contains(const Index3& cell) const { return !intersection(of_cell(cell)).empty(); }

  /// Calls `visit(cell)` for each cell, with x fastest.
  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    for (Index row = 0; row < rows(); ++row) {
      for (Index3 cell = row_start(row); cell[0] < upper[0]; ++cell[0]) visit(cell);
    }
  }

  friend constexpr bool operator==(const Box&, const Box&) = default;
};

}  // namespace halocline
