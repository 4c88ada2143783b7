#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/tiling.hpp"
#include "kernels/fields/field_view.hpp"

namespace halocline {

/// Keeps the most recently used tiles of a field that is slow to read in small boxes. Any thread may use it.
/// The cache is locked only to look a tile up. While one thread loads a tile, only those that need it wait.
class TileCache {
 public:
  /// Fills a packed view of doubles.
  using Load = std::function<void(const FieldView&)>;

  TileCache(const Box& whole, const Index3& tile_extents, Index most_cells, Load load);

  const Index3& tile_extents() const { return lattice_.extents; }

  /// Whether all the tiles that a box touches can be kept at once.
  bool can_hold(const Box& box) const { return lattice_.tiles_of(box).volume() <= most_tiles_; }

  /// Fills a view of any precision.
  void fill(const FieldView& target);

 private:
  struct Tile {
    Index3 number{};
    std::mutex loading;
    std::vector<double> values;  ///< Empty until it is loaded, and constant from then on.
  };
  using Tiles = std::list<std::shared_ptr<Tile>>;

  std::shared_ptr<Tile> find_or_add(const Index3& number);

  TileLattice lattice_;
  Index most_tiles_;
  Load load_;
  std::mutex lookup_;
  Tiles newest_first_;
  std::map<Index3, Tiles::iterator> by_number_;
};

}  // namespace halocline
