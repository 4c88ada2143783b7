#pragma once

#include "core/box_routes.hpp"
#include "core/halo_layout.hpp"
#include "kernels/cells/cells_in_box.hpp"
#include "kernels/elliptic/stencil.hpp"
#include "solver/elliptic/cell_merging.hpp"

namespace halocline::elliptic {

/// The cells of one level, and which rank has which. How cells merge does not depend on the ranks.
///
/// A coarse cell belongs to the rank that has its first child. Once a level is small, the root takes all of
/// it. That level is the last for the other ranks, which only send it their residuals and read its results.
class LevelShape {
 public:
  /// The ghost cells let a rank take all the sweeps of a visit after one exchange.
  static constexpr Index ghost_width = Index{2} * sweep_count;
  /// How far beyond its block a rank adds the coarse correction. The sweeps then leave one valid ghost cell.
  static constexpr Index corrected_width = sweep_count + 1;

  /// The finest level, with a cell for each value of a field at `location`. The root will take the first
  /// level of at most `gathered_cells` cells.
  LevelShape(const Grid& grid, Location location, const HaloLayout& layout, int rank, Widths widths,
             Index gathered_cells);

  /// The next level, for a rank that works on this one. It has one cell if this has.
  LevelShape coarser() const;
  /// The same level, which the root takes whatever its size.
  LevelShape gathered_coarser() const;

  const Grid& grid() const { return grid_; }  ///< Only its cells and walls count.
  const std::vector<double>& widths(int axis) const { return widths_[axis]; }
  /// Whether all ranks have this level, and so must make it together.
  bool is_collective() const { return is_collective_; }
  bool is_gathered() const { return is_gathered_; }

  /// The cells that this rank smooths.
  const Box& owned() const { return owned_[rank_]; }
  /// Those whose children it has, and so whose equations and loads it makes.
  const Box& restricted() const { return restricted_[rank_]; }
  /// Those whose results it reads for the finer level. They may lie past a periodic edge.
  const Box& read() const { return read_[rank_]; }
  const Box& stored() const { return stored_[rank_]; }
  /// The owned cells with some of the ghost cells.
  Box with_ghosts(Index width) const { return grown(owned(), width); }
  /// The owned cells that are no rank's ghost cells.
  Box interior() const;

  /// From the restricted cells to the stored cells of the ranks that smooth this level.
  BoxRoutes routes_of_loads() const;
  /// From the restricted cells to every rank's stored cells.
  BoxRoutes routes_of_equations() const { return route_boxes(grid_, rank_, restricted_, stored_); }
  /// From the owned cells to every rank's stored cells.
  BoxRoutes routes_of_results() const { return route_boxes(grid_, rank_, owned_, stored_); }
  /// From the owned cells to those that the finer level reads.
  BoxRoutes routes_of_read_results() const;
  /// From the owned cells to `width` layers of ghost cells.
  BoxRoutes routes_of_ghosts(Index width) const;

  /// Of the stored cells, with the rows padded to a multiple of `alignment`.
  CellLayout layout(Index alignment) const;
  Cells cells_of(const Box& box, const CellLayout& layout) const {
    return cells_in(box, layout, stored().lower);
  }
  /// The stored position that stands for any position.
  Index image(int axis, Index position) const {
    if (wraps(axis)) return wrap(position, grid_.cells[axis]);
    return std::clamp(position, stored().lower[axis], stored().upper[axis] - 1);
  }
  Coordinates coordinates_of(const Index3& cell) const {
    const auto along = [&](int axis) { return static_cast<int>(cell[axis] - stored().lower[axis]); };
    return {along(0), along(1), along(2)};
  }

  /// Between the positions of this level and those of the finer one. Both may lie past a periodic edge.
  Index first_child(int axis, Index position) const;
  Index parent_of(int axis, Index finer_position) const;
  Box children_of(const Box& box) const;

 private:
  void merge_cells(const Widths& finer);
  void divide_among_ranks(const LevelShape& finer);
  Box grown(const Box& box, Index width) const;
  bool wraps(int axis) const { return !grid_.walled[axis] && !has_ghosts_[axis]; }

  Grid grid_;
  int rank_;
  Widths widths_;
  Index gathered_cells_;
  bool is_collective_ = true;
  bool is_gathered_ = false;
  AxisSet has_ghosts_{};                                       ///< On this rank.
  std::array<std::vector<Index>, axis_count> first_children_;  ///< And then the finer level's count.
  std::array<std::vector<Index>, axis_count> parents_;
  std::vector<Box> owned_, restricted_, read_, stored_;  ///< By rank.
};

}  // namespace halocline::elliptic
