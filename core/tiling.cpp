#include "core/tiling.hpp"

#include <optional>

namespace halocline {

std::vector<Box> subtract(const Box& outer, const Box& inner) {
  if (inner.empty()) return {outer};
  std::vector<Box> pieces;
  Box rest = outer;
  // Cutting along z first and x last keeps the rows of the pieces as long as possible.
  for (int axis = axis_count - 1; axis >= 0; --axis) {
    pieces.push_back(rest.with_range(axis, rest.lower[axis], inner.lower[axis]));
    pieces.push_back(rest.with_range(axis, inner.upper[axis], rest.upper[axis]));
    rest = rest.with_range(axis, inner.lower[axis], inner.upper[axis]);
  }
  std::erase_if(pieces, [](const Box& piece) { return piece.empty(); });
  return pieces;
}

std::vector<Box> cut_into_tiles(const Box& box, const Index3& largest) {
  std::vector<Box> tiles{box};
  for (int axis = axis_count - 1; axis >= 0; --axis) {
    std::vector<Box> finer;
    for (const Box& tile : tiles) {
      for (Index first = box.lower[axis]; first < box.upper[axis]; first += largest[axis]) {
        finer.push_back(tile.with_range(axis, first, std::min(first + largest[axis], box.upper[axis])));
      }
    }
    tiles = std::move(finer);
  }
  return tiles;
}

Index3 stretched_tile(const Box& box, const Index3& usual) {
  Index3 tile{};
  for (int axis = 0; axis < axis_count; ++axis)
    tile[axis] = std::clamp<Index>(box.extent(axis), 1, usual[axis]);
  // Doubling the shortest side that can still grow keeps the tile's surface small.
  while (2 * product(tile) <= product(usual)) {
    std::optional<int> shortest;
    for (int axis = 0; axis < axis_count; ++axis) {
      if (tile[axis] < box.extent(axis) && (!shortest || tile[axis] < tile[*shortest])) shortest = axis;
    }
    if (!shortest) break;
    tile[*shortest] = std::min(2 * tile[*shortest], box.extent(*shortest));
  }
  return tile;
}

int loop_axis(const Box& box, Index least_length) {
  if (box.extent(0) >= least_length) return 0;
  // Neighbours along y are closer in memory than those along z.
  const int other = box.extent(1) >= std::min(2 * least_length, box.extent(2)) ? 1 : 2;
  return box.extent(other) > 2 * box.extent(0) ? other : 0;
}

Box first_slab(const Box& box, Index most_cells) {
  Box slab = box;
  for (int axis = 0; axis < axis_count; ++axis) {
    const Index extent = std::max<Index>(std::min(box.extent(axis), most_cells), 1);
    slab.upper[axis] = box.lower[axis] + extent;
    most_cells /= extent;
  }
  return slab;
}

std::vector<Box> cut_into_slabs(const Box& box, Index most_cells) {
  return cut_into_tiles(box, first_slab(box, most_cells).extents());
}

}  // namespace halocline
