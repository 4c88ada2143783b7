#include "io/input/tile_cache.hpp"

#include "kernels/cpu/fields/host_loops.hpp"

namespace halocline {

TileCache::TileCache(const Box& whole, const Index3& tile_extents, Index most_cells, Load load)
    : lattice_{whole, tile_extents},
      most_tiles_(std::max<Index>(most_cells / lattice_.cells_of({}).volume(), 1)),
      load_(std::move(load)) {}

void TileCache::fill(const FieldView& target) {
  if (target.box.empty()) return;
  lattice_.tiles_of(target.box).for_each_cell([&](const Index3& number) {
    const Box cells = lattice_.cells_of(number);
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
