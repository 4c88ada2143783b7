// How the threads of a launch cover some boxes, for host and device code.
#pragma once

#include "kernels/formula/array_layout.hpp"

namespace halocline::cuda {

/// Each thread block takes a tile, and each of its threads a patch of cells in that.
struct CellTiles {
  static constexpr int threads = 128;
  static constexpr int most_boxes = 8;

  /// Cells count from the first stored one. Tiles are numbered with x fastest.
  struct Entry {
    formula::Offset lower, upper;
    formula::Offset thread_bits;  ///< A tile has 2 to this power of threads along each axis.
    int first_tile, tiles_along_x, tiles_along_y;
  };

  formula::ArrayLayout layout;
  std::array<Entry, most_boxes> entries;
  int entry_count, tile_count;

  HALOCLINE_HOST_DEVICE const Entry& entry_of(int tile) const {
    int entry = 0;
    while (entry + 1 < entry_count && tile >= entries[entry + 1].first_tile) ++entry;
    return entries[entry];
  }

  /// The first cell of a thread's patch. It may lie beyond the box.
  HALOCLINE_HOST_DEVICE static formula::Offset first_cell(const Entry& box, int tile, int thread,
                                                          const formula::Offset& patch) {
    const auto number = static_cast<unsigned>(tile - box.first_tile);
    const unsigned row = number / box.tiles_along_x;
    const std::array<unsigned, axis_count> tiles{number % box.tiles_along_x, row % box.tiles_along_y,
                                                 row / box.tiles_along_y};
    formula::Offset cell{};
    for (int axis = 0; axis < axis_count; ++axis) {
      const int bits = box.thread_bits[axis];
      cell[axis] = box.lower[axis] +
                   static_cast<int>((tiles[axis] << bits) + (thread & ((1 << bits) - 1))) * patch[axis];
      thread >>= bits;
    }
    return cell;
  }
};

/// One box of a fused pass. Strips are numbered with x fastest.
struct Strips {
  formula::ArrayLayout layout;
  int left, right, bottom, top;
  int strips_across, strip_height;
};

}  // namespace halocline::cuda
