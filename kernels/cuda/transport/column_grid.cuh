// The thread blocks of the kernels that march a tile along z.
#pragma once

#include "kernels/cuda/column_cut.hpp"
#include "kernels/cuda/transport/warp_rows.cuh"

namespace halocline::cuda {

/// What a thread block stores, and where this lane lies in its tile.
struct ColumnShare {
  Rectangle core;
  Corner corner;
  int first_plane, end_plane;
};

/// A box, cut into tiles in x and y. The columns over them are numbered along x, then y.
struct ColumnGrid {
  Rectangle box;
  int across;
  int first_plane;
  ColumnCut cut;

  template <class Shape>
  __device__ __forceinline__ ColumnShare share(int depth) const {
    const int core_width = Shape::core_width(depth);
    const int core_height = Shape::core_height(depth, blockDim.y);
    const ColumnPiece piece = cut.piece(blockIdx.x);
    const int left = box.aligned_left() + piece.column % across * core_width;
    const int bottom = box.bottom + piece.column / across * core_height;
    return {box.clip({left, left + core_width, bottom, bottom + core_height}),
            Shape::corner(left, bottom, depth), first_plane + piece.first_plane,
            first_plane + piece.end_plane};
  }
};

}  // namespace halocline::cuda
