#include "solver/elliptic/level_shape.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace halocline::elliptic {
namespace {

/// The first cell of each merged one, and then the number of cells.
std::vector<Index> merged_starts(const std::vector<double>& widths, double widest) {
  std::vector<Index> starts;
  const Index count = std::ssize(widths);
  for (Index cell = 0; cell < count;) {
    starts.push_back(cell);
    cell += cell + 1 < count && widths[cell] + widths[cell + 1] <= widest ? 2 : 1;
  }
  starts.push_back(count);
  return starts;
}

/// The number of whole periods that lie before a position. It is negative before the first.
Index periods_before(Index position, Index period) {
  return position >= 0 && position < period ? 0 : (position - wrap(position, period)) / period;
}

}  // namespace

LevelShape::LevelShape(const Grid& grid, const HaloLayout& layout, int rank, Widths widths,
                       Index gathered_cells)
    : grid_{.cells = grid.cells, .walled = grid.walled},
      rank_(rank),
      widths_(std::move(widths)),
      widest_(std::numeric_limits<double>::infinity()),
      gathered_cells_(gathered_cells) {
  for (int axis = 0; axis < axis_count; ++axis) {
    has_ghosts_[axis] = layout.margin(1)[axis] > 0;
    if (grid.cells[axis] > 1) widest_ = std::min(widest_, 3 * std::ranges::min(widths_[axis]));
  }
  for (int one = 0; one < layout.decomposition().ranks(); ++one) {
    owned_.push_back(layout.owned(one));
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

/// Merging only cells that are narrow for their level keeps the coarse cells near cubes. A point smoother
/// then serves for flat and stretched cells too.
void LevelShape::merge_cells(const Widths& finer) {
  const Index finer_count = grid_.cell_count();
  do {
    for (int axis = 0; axis < axis_count; ++axis) {
      first_children_[axis] = merged_starts(finer[axis], widest_);
      grid_.cells[axis] = std::ssize(first_children_[axis]) - 1;
    }
    widest_ *= 2;
  } while (finer_count > 1 && 5 * grid_.cell_count() >= 4 * finer_count);
  for (int axis = 0; axis < axis_count; ++axis) {
    widths_[axis].assign(grid_.cells[axis], 0);
    parents_[axis].clear();
    for (Index cell = 0; cell < grid_.cells[axis]; ++cell) {
      for (Index child = first_children_[axis][cell]; child < first_children_[axis][cell + 1]; ++child) {
        widths_[axis][cell] += finer[axis][child];
        parents_[axis].push_back(cell);
      }
    }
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

Cells LevelShape::cells_of(const Box& box, const CellLayout& layout) const {
  Cells cells{.layout = layout};
  for (int axis = 0; axis < axis_count; ++axis) {
    cells.first[axis] = static_cast<int>(box.lower[axis] - stored().lower[axis]);
    cells.counts[axis] = static_cast<int>(box.extent(axis));
  }
  return cells;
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
