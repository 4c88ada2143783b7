#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "core/tiling.hpp"
#include "physics/materials/shape.hpp"

namespace halocline {

/// Remembers which cells are inside a shape, in one bit for each cell of the tiles that have been asked for.
/// The set-up asks for each cell several times. Any thread may use it.
class InsideCache {
 public:
  using Find = std::function<InsideFlags(const Box&)>;

  /// A grid with more cells is not remembered.
  static constexpr Index most_cells = Index{1} << 33;

  InsideCache(const Box& grid, Find find);

  /// The box must lie within the grid. `prepare` finds its tiles on all threads.
  void prepare(const Box& box) const;
  InsideFlags contains(const Box& box) const;

 private:
  struct Tile {
    std::mutex finding;
    std::atomic<bool> is_found = false;
    std::vector<std::uint8_t> bits;  ///< Empty if no cell is inside.
  };

  const std::vector<std::uint8_t>& bits_of(const Index3& number) const;

  TileLattice lattice_;
  Find find_;
  mutable std::vector<Tile> tiles_;
};

}  // namespace halocline
