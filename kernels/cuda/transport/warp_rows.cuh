// A warp's share of a tile, in registers: a few rows, of which each lane has a few adjacent cells.
#pragma once

#include "kernels/cuda/transport/plane.cuh"

namespace halocline::cuda {

/// A lane's first cell. It may lie outside the stored box, and then stands for its periodic image.
struct Corner {
  int column, row;
};

template <class Real, int Chunks, int Rows>
struct WarpRows {
  using Row = LaneRow<Real, Chunks>;
  static constexpr int chunk_size = Chunk<Real>::size;

  Row rows[Rows];

  /// `plane` has the width and height of `layout`, and its own pitch.
  __device__ __forceinline__ void load(const Real* plane, int pitch, const Planes<Real>& layout,
                                       Corner corner) {
    const Real* sources[Rows];
    int row = wrap(corner.row, layout.height);
#pragma unroll
    for (const Real*& source : sources) {
      source = plane + Index{row} * pitch;
      row = next(row, layout.height);
    }
#pragma unroll
    for (int c = 0; c < Chunks; ++c)
      load_chunks(layout, sources, c, wrap(corner.column + c * chunk_size, layout.width));
  }

  /// Stores the cells inside `core`. This may swap chunks between lanes, so the rows are invalid afterwards.
  __device__ __forceinline__ void store(Real* plane, int pitch, Corner corner, const Rectangle& core) {
    if constexpr (Chunks == 2) interleave_lane_pairs();
    const auto target = [&](int r) { return plane + Index{corner.row + r} * pitch; };
#pragma unroll
    for (int c = 0; c < Chunks; ++c) {
      const int odd = Chunks == 2 ? threadIdx.x % 2 : 0;
      const int column = corner.column + (2 * c - odd) * chunk_size;
      const bool whole = core.holds_columns(column, chunk_size);
#pragma unroll
      for (int r = 0; r < Rows; ++r)
        store_if(whole && core.holds_row(corner.row + r), target(r) + column, rows[r].chunks[c]);
      if (whole || column + chunk_size <= core.left || column >= core.right) continue;
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (core.holds_row(corner.row + r)) store_ragged_chunk(target(r), rows[r].chunks[c], column, core);
      }
    }
  }

 private:
  /// Leaves the even lane of a pair with chunks 0 and 2 of their four, and the odd lane with 1 and 3.
  /// Each store then fills whole 32-byte sectors, which halves the time that a tile's stores take.
  __device__ __forceinline__ void interleave_lane_pairs() {
    const bool odd = threadIdx.x % 2;
#pragma unroll
    for (Row& row : rows) {
#pragma unroll
      for (int i = 0; i < chunk_size; ++i) {
        const Real received = __shfl_xor_sync(whole_warp, odd ? row[i] : row[chunk_size + i], 1);
        row[i] = odd ? received : row[i];
        row[chunk_size + i] = odd ? row[chunk_size + i] : received;
      }
    }
  }

  __device__ __forceinline__ void load_chunks(const Planes<Real>& layout, const Real* const* sources, int c,
                                              int column) {
    if (layout.holds_whole_chunk(column)) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) rows[r].chunks[c] = Chunk<Real>::load(sources[r] + column);
      return;
    }
#pragma unroll
    for (int i = 0; i < chunk_size; ++i) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) rows[r].chunks[c].values[i] = sources[r][column];
      column = next(column, layout.width);
    }
  }
};

}  // namespace halocline::cuda
