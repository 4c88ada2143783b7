#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/box.hpp"

namespace halocline {

/// Divides a grid into one block for each rank. Blocks are numbered with x fastest, and their extents differ
/// by at most one cell on each axis. Rank n owns block n, unless `with_owners` says otherwise.
class Decomposition {
 public:
  /// No axis may have more blocks than cells.
  Decomposition(const Index3& cells, const Index3& blocks) : cells_(cells), blocks_(blocks) {}

  /// All the decompositions in which no block is narrower than `least_extent` along an axis that is cut, by
  /// rising `halo_area`. Among equals, those with fewer blocks along x, and so longer rows, come first.
  static std::vector<Decomposition> all(const Index3& cells, int ranks, Index least_extent = 1);

  /// The first of `all`, or nothing if the ranks do not fit.
  static std::optional<Decomposition> best(const Index3& cells, int ranks, Index least_extent = 1);

  /// The number of blocks along each axis, as nearly equal as possible, with the product `ranks` and at most
  /// `room` along each axis.
  static Index3 squarest(const Index3& room, int ranks);

  /// The same blocks, of which block n goes to the rank `owners[n]`. Each rank must appear once.
  Decomposition with_owners(std::vector<int> owners) const;

  const Index3& cells() const { return cells_; }
  const Index3& blocks() const { return blocks_; }
  int ranks() const { return static_cast<int>(product(blocks_)); }

  Box owned(int rank) const { return block_at(position(rank)); }

  /// A block that no other exceeds along any axis, and one that exceeds no other. Any rank may own them.
  Box largest() const { return block_at({}); }
  Box smallest() const { return block_at({blocks_[0] - 1, blocks_[1] - 1, blocks_[2] - 1}); }

  /// The cells on one face of the largest block, summed over the axes that are cut.
  Index halo_area() const;

  /// The coordinates of the rank's block in the grid of blocks.
  Index3 position(int rank) const;

  /// The rank whose block is at a position in the grid of blocks.
  int owner(const Index3& position) const;

  /// The rank whose block lies `offset` blocks away, wrapping around the grid.
  int neighbour(int rank, const Index3& offset) const;

 private:
  struct Ownership {
    std::vector<int> rank_of_block;
    std::vector<int> block_of_rank;
  };

  Box block_at(const Index3& position) const;

  Index3 cells_;
  Index3 blocks_;
  std::shared_ptr<const Ownership> ownership_;  ///< Null while rank n owns block n.
};

}  // namespace halocline
