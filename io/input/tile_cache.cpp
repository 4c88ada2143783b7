#include "io/input/tile_cache.hpp"

#include "kernels/cpu/fields/host_loops.hpp"

namespace halocline {

TileCache::TileCache(const Box& whole, const Index3& tile_extents, Index most_cells, Load load)
    : whole_(whole),
      tile_extents_(tile_extents),
      most_tiles_(std::max<Index>(most_cells / cells_of({}).volume(), 1)),
      load_(std::move(load)) {}

void TileCache::fill(const FieldView& target) {
  if (target.box.empty()) return;
  tiles_of(target.box).for_each_cell([&](const Index3& number) {
    const Box cells = cells_of(number);
    const std::shared_ptr<Tile> tile = find_or_add(number);
    if (const std::scoped_lock lock(tile->loading); tile->values.empty()) {
      std::vector<double> values(cells.volume());
      load_(FieldView::packed(values.data(), cells, Precision::float64));
      tile->values = std::move(values);
    }
    cpu::copy({FieldView::packed(tile->values.data(), cells, Precision::float64), target,
               cells.intersection(target.box)});
  });
}

Box TileCache::tiles_of(const Box& box) const {
  Box numbers;
  for (int axis = 0; axis < axis_count; ++axis) {
    numbers.lower[axis] = (box.lower[axis] - whole_.lower[axis]) / tile_extents_[axis];
    numbers.upper[axis] = divide_up(box.upper[axis] - whole_.lower[axis], tile_extents_[axis]);
  }
  return numbers;
}

Box TileCache::cells_of(const Index3& number) const {
  Box cells;
  for (int axis = 0; axis < axis_count; ++axis) {
    cells.lower[axis] = whole_.lower[axis] + number[axis] * tile_extents_[axis];
    cells.upper[axis] = cells.lower[axis] + tile_extents_[axis];
  }
  return cells.intersection(whole_);
}

std::shared_ptr<TileCache::Tile> TileCache::find_or_add(const Index3& number) {
  const std::scoped_lock lock(lookup_);
  if (const auto found = by_number_.find(number); found != by_number_.end()) {
    newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
    return newest_first_.front();
  }
  if (std::ssize(newest_first_) == most_tiles_) {
    by_number_.erase(newest_first_.back()->number);
    newest_first_.pop_back();
  }
  newest_first_.emplace_front(std::make_shared<Tile>())->number = number;
  by_number_[number] = newest_first_.begin();
  return newest_first_.front();
}

}  // namespace halocline
