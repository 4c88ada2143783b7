#include "io/input/file_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/tiling.hpp"

namespace halocline {
namespace {

constexpr Index most_cached_cells = Index{1} << 23;
constexpr Index cells_per_read = Index{1} << 16;
constexpr Index cells_per_page = 512;

std::array<int, axis_count> order_in_array(const AxisMatch& match, const StoredArray& array) {
  std::array axes{0, 1, 2};
  std::ranges::stable_sort(axes, std::greater{}, [&](int axis) {
    const std::optional<std::size_t> position = match.dimension_of[axis];
    return position && array.is_column_major() ? array.dimensions().size() - 1 - *position : position;
  });
  return axes;
}

/// Callers sweep the grid with z slowest, so tiles are thin in z, to let a few layers of them fit the cache.
/// They are stretched along the axis on which the array's values are neighbours.
Index3 tile_extents_for(const Grid& grid, int fastest_axis) {
  Index3 extents = grid.cells[2] > 1 ? Index3{64, 32, 8} : Index3{256, 64, 1};
  extents[fastest_axis] *= cells_per_read / product(extents);
  return extents;
}

}  // namespace

struct FileField::Piece {
  Box box;
  ArrayPart part;
  Index corner = 0;  ///< Where the box's first cell is among the part's values.
  Index3 strides{};  ///< From one cell to the next, among those values.

  Index offset_of(const Index3& cell) const {
    Index offset = corner;
    for (int axis = 0; axis < axis_count; ++axis) offset += (cell[axis] - box.lower[axis]) * strides[axis];
    return offset;
  }
};

FileField::FileField(DatasetReference source, const Grid& grid)
    : source_(std::move(source)),
      cells_(grid.cells),
      array_(open_array(source_)),
      match_(match_axes(*array_, source_, grid)),
      fastest_first_(order_in_array(match_, *array_)),
      warnings_(match_.warnings),
      cache_(grid.box(), tile_extents_for(grid, fastest_first_[0]), most_cached_cells,
             [this](const FieldView& tile) { load(tile, tile.box); }) {
  std::ranges::copy(array_->prepare(match_.part), std::back_inserter(warnings_));
  const Dimension single_cell{.length = 1};
  for (int axis = 0; axis < axis_count; ++axis) {
    const std::optional<std::size_t> position = match_.dimension_of[axis];
    alignments_[axis] = align_axis(position ? array_->dimensions()[*position] : single_cell, grid, axis);
    if (const std::optional<std::string>& mismatch = alignments_[axis].mismatch)
      warnings_.push_back(
          fmt::format("{} may be for another grid: {}", describe_dataset(source_), *mismatch));
  }
}

void FileField::fill(const FieldView& target) const {
  const Box& box = target.box;
  const int fastest = fastest_first_[0];
  // Tiles also fetch cells beside the box. That pays only if the box is small, or its runs in the file are
  // short.
  const bool has_short_runs =
      box.extent(fastest) < std::min({cells_per_page, cache_.tile_extents()[fastest], cells_[fastest]});
  if (box.volume() < cells_per_read || (has_short_runs && cache_.can_hold(box))) return cache_.fill(target);
  for_each_in_parallel(cut_for_reading(box), [&](const Box& part) { load(target, part); });
}

CellCensus FileField::census(const Box& box, const CellMask& ignored) const {
  CellCensus total;
  for_each_in_parallel(cut_for_reading(box), [&](const Box& part) {
    CellCensus found;
    for (const Piece& piece : pieces_of(part)) {
      const StoredValues stored = read(piece);
      if (stored.states.empty()) continue;
      const CellTest is_ignored = ignored ? ignored(piece.box) : CellTest();
      piece.box.for_each_cell([&](const Index3& cell) {
        const CellState state = stored.states[piece.offset_of(cell)];
        if (state != CellState::good && !(is_ignored && is_ignored(cell)))
          found[state].merge({1, global_index(cell, cells_)});
      });
    }
#pragma omp critical(cell_census)
    total.merge(found);
  });
  return total;
}

std::vector<Box> FileField::cut_for_reading(const Box& box) const {
  Index3 extents{};
  Index cells_left = cells_per_read;
  for (const int axis : fastest_first_) {
    extents[axis] = std::clamp<Index>(box.extent(axis), 1, cells_left);
    cells_left /= extents[axis];
  }
  std::vector<Box> parts = cut_into_tiles(box, extents);
  std::ranges::sort(parts, {}, [&](const Box& part) {
    return Index3{part.lower[fastest_first_[2]], part.lower[fastest_first_[1]],
                  part.lower[fastest_first_[0]]};
  });
  return parts;
}

std::vector<FileField::Piece> FileField::pieces_of(const Box& box) const {
  std::vector<Piece> pieces{{.box = Box::of_cell({}), .part = match_.part}};
  for (const int axis : fastest_first_) {
    const std::optional<std::size_t> position = match_.dimension_of[axis];
    if (!position) continue;
    std::vector<Piece> finer;
    for (const CellRun& run : alignments_[axis].runs_within(box.lower[axis], box.upper[axis])) {
      const Index lowest = std::min(run.first_position, run.position_of(run.first_cell + run.length - 1));
      for (Piece piece : pieces) {
        const Index stride = piece.box.volume();  // So far the box has only the faster axes.
        piece.box = piece.box.with_range(axis, run.first_cell, run.first_cell + run.length);
        piece.part.start[*position] = lowest;
        piece.part.count[*position] = run.length;
        piece.corner += (run.first_position - lowest) * stride;
        piece.strides[axis] = run.step * stride;
        finer.push_back(std::move(piece));
      }
    }
    pieces = std::move(finer);
  }
  return pieces;
}

StoredValues FileField::read(const Piece& piece) const {
  StoredValues stored = array_->read(piece.part);
  array_->encoding().decode(stored);
  LinearMap{source_.scale, source_.offset}.apply(stored.values);
  for (std::size_t cell = 0; cell < stored.states.size(); ++cell) {
    CellState& state = stored.states[cell];
    if (state == CellState::missing) stored.values[cell] = std::numeric_limits<double>::quiet_NaN();
    if (state == CellState::good || !source_.missing) continue;
    stored.values[cell] = *source_.missing;
    state = state == CellState::missing ? CellState::replaced : CellState::good;
  }
  for (std::size_t cell = 0; cell < stored.values.size(); ++cell) {
    if (std::isinf(stored.values[cell])) stored.mark(cell, CellState::infinite);
  }
  return stored;
}

void FileField::load(const FieldView& target, const Box& box) const {
  for (const Piece& piece : pieces_of(box)) {
    const StoredValues stored = read(piece);
    with_real_type(target.precision, [&]<class Real>(Real) {
      const Index width = piece.box.extent(0);
      for (Index row = 0; row < piece.box.rows(); ++row) {
        const Index3 start = piece.box.row_start(row);
        const double* from = &stored.values[piece.offset_of(start)];
        Real* to = target.at<Real>(start);
        for (Index x = 0; x < width; ++x) to[x] = static_cast<Real>(from[x * piece.strides[0]]);
      }
    });
  }
}

}  // namespace halocline
