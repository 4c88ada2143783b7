#pragma once

#include <optional>

#include "core/box.hpp"

namespace halocline {

/// Divides a grid into one block for each rank. Ranks are numbered with x fastest, and the
/// extents of blocks differ by at most one cell on each axis.
class Decomposition {
 public:
  /// No axis may have more blocks than cells.
  Decomposition(const Index3& cells, const Index3& blocks) : cells_(cells), blocks_(blocks) {}

  /// The decomposition with the fewest halo cells, or nothing if the ranks do not fit. Along an axis that
  /// it cuts, no block is narrower than `least_extent`.
  static std::optional<Decomposition> best(const Index3& cells, int ranks, Index least_extent = 1);

  /// The number of blocks along each axis, as nearly equal as possible, with the product `ranks` and at most
  /// `room` along each axis.
  static Index3 squarest(const Index3& room, int ranks);

  const Index3& cells() const { return cells_; }
  const Index3& blocks() const { return blocks_; }
  int ranks() const { return static_cast<int>(product(blocks_)); }

  /// Rank 0 owns a largest block and the last rank a smallest.
  Box owned(int rank) const;

  /// The coordinates of the rank's block in the grid of blocks.
  Index3 position(int rank) const;

  /// The rank whose block lies `offset` blocks away, wrapping around the grid.
  int neighbour(int rank, const Index3& offset) const;

 private:
  Index3 cells_;
  Index3 blocks_;
};

}  // namespace halocline
