#include "solver/elliptic/level_shape.hpp"

#include <algorithm>

namespace halocline::elliptic {
namespace {

/// The number of whole periods that lie before a position. It is negative before the first.
Index periods_before(Index position, Index period) {
  return position >= 0 && position < period ? 0 : (position - wrap(position, period)) / period;
}

}  // namespace

LevelShape::LevelShape(const Grid& grid, Location location, const HaloLayout& layout, int rank, Widths widths,
                       Index gathered_cells)
    : grid_{.cells = grid.counts(location), .walled = grid.walled},
      rank_(rank),
      widths_(std::move(widths)),
      gathered_cells_(gathered_cells) {
  for (int axis = 0; axis < axis_count; ++axis) has_ghosts_[axis] = layout.margin(1)[axis] > 0;
  for (int one = 0; one < layout.decomposition().ranks(); ++one) {
    owned_.push_back(layout.owned(one, location));
    stored_.push_back(grown(owned_.back(), ghost_width));
  }
  restricted_ = owned_;
  read_ = owned_;
}

LevelShape LevelShape::coarser() const {
  LevelShape coarse = *this;
  coarse.merge_cells(widths_);
  coarse.divide_among_ranks(*this);
  return coarse;
}

LevelShape LevelShape::gathered_coarser() const {
  LevelShape gathering = *this;
  gathering.gathered_cells_ = grid_.cell_count();
  return gathering.coarser();
}

void LevelShape::merge_cells(const Widths& finer) {
  CellMerging merging = CellMerging::of(finer);
  first_children_ = std::move(merging.first_children);
  widths_ = std::move(merging.widths);
  for (int axis = 0; axis < axis_count; ++axis) {
    grid_.cells[axis] = std::ssize(widths_[axis]);
    parents_[axis].clear();
    for (Index cell = 0; cell < grid_.cells[axis]; ++cell)
      parents_[axis].resize(first_children_[axis][cell + 1], cell);
  }
}

void LevelShape::divide_among_ranks(const LevelShape& finer) {
  if (finer.is_gathered_) {
    is_collective_ = false;
    owned_ = restricted_ = read_ = stored_ = {grid_.box()};
    return;
  }
  Index least_block = grid_.cell_count();
  for (std::size_t rank = 0; rank < owned_.size(); ++rank) {
    const Box& block = finer.owned_[rank];
    const Box corrected = finer.grown(block, corrected_width);
    for (int axis = 0; axis < axis_count; ++axis) {
      restricted_[rank] = restricted_[rank].with_range(axis, parent_of(axis, block.lower[axis] - 1) + 1,
                                                       parent_of(axis, block.upper[axis] - 1) + 1);
      read_[rank] = read_[rank].with_range(axis, parent_of(axis, corrected.lower[axis]),
                                           parent_of(axis, corrected.upper[axis] - 1) + 1);
    }
    least_block = std::min(least_block, restricted_[rank].volume());
    stored_[rank] = grown(restricted_[rank], ghost_width);
  }
  owned_ = restricted_;
  // A block this small would have far more ghost cells than cells of its own.
  constexpr Index blocks_per_gathered_level = 64;
  is_gathered_ =
      grid_.cell_count() <= gathered_cells_ || least_block <= gathered_cells_ / blocks_per_gathered_level;
  if (!is_gathered_) return;
  stored_ = read_;
  std::ranges::fill(owned_, Box{});
  owned_.front() = stored_.front() = grid_.box();
  if (rank_ == 0) has_ghosts_ = {};
}

Box LevelShape::interior() const {
  Box box = owned();
  for (int axis = 0; axis < axis_count; ++axis) {
    if (stored().lower[axis] < box.lower[axis]) box.lower[axis] += ghost_width;
    if (stored().upper[axis] > box.upper[axis]) box.upper[axis] -= ghost_width;
  }
  return box.empty() ? Box{} : box;
}

BoxRoutes LevelShape::routes_of_loads() const {
  return route_boxes(grid_, rank_, restricted_, is_gathered_ ? owned_ : stored_);
}

BoxRoutes LevelShape::routes_of_read_results() const {
  return route_boxes(grid_, rank_, owned_, is_gathered_ ? stored_ : read_);
}

BoxRoutes LevelShape::routes_of_ghosts(Index width) const {
  std::vector<Box> wanted = owned_;
  for (Box& box : wanted) box = grown(box, width);
  return route_boxes(grid_, rank_, owned_, wanted);
}

CellLayout LevelShape::layout(Index alignment) const {
  CellLayout result{.pitch = round_up(stored().extent(0), alignment)};
  for (int axis = 0; axis < axis_count; ++axis) {
    result.extents[axis] = static_cast<int>(stored().extent(axis));
    result.wraps[axis] = wraps(axis);
  }
  return result;
}

Index LevelShape::first_child(int axis, Index position) const {
  const Index count = grid_.cells[axis];
  return first_children_[axis][wrap(position, count)] +
         periods_before(position, count) * first_children_[axis].back();
}

Index LevelShape::parent_of(int axis, Index finer_position) const {
  const Index count = first_children_[axis].back();
  return parents_[axis][wrap(finer_position, count)] +
         periods_before(finer_position, count) * grid_.cells[axis];
}

Box LevelShape::children_of(const Box& box) const {
  Box children;
  for (int axis = 0; axis < axis_count; ++axis) {
    children.lower[axis] = first_child(axis, box.lower[axis]);
    children.upper[axis] = first_child(axis, box.upper[axis]);
  }
  return children;
}

Box LevelShape::grown(const Box& box, Index width) const {
  return within_walls(
      grid_, box.grown({has_ghosts_[0] ? width : 0, has_ghosts_[1] ? width : 0, has_ghosts_[2] ? width : 0}));
}

}  // namespace halocline::elliptic
