// The fused kernel for small or thin boxes, and for any number of steps.
//
// A block holds a whole tile in registers, a few rows to a warp, and steps it in place. Warps pass
// their first and last rows to each other through shared memory. Each step turns one more ring of the
// tile's cells stale, and only the core that is left is stored.
#pragma once

#include "kernels/cuda/plane.cuh"

namespace halocline::cuda {

template <class Real>
struct TileShape {
  using Row = LaneRow<Real, 4 / Chunk<Real>::size>;
  static constexpr int lane_chunks = Row::size / Chunk<Real>::size;
  static constexpr int width = warp_size * Row::size;
  static constexpr int warp_rows = 10;
  static constexpr int most_warps = 12;

  /// The columns given up on each side: the stale ones, in whole lanes so that accesses stay aligned.
  static constexpr int margin(int steps) { return static_cast<int>(round_up(steps, Row::size)); }

  static constexpr int core_width(int steps) { return width - 2 * margin(steps); }
  static constexpr int core_height(int steps, int warps) { return warps * warp_rows - 2 * steps; }

  using SharedRow = Chunk<Real>[lane_chunks][warp_size];
  /// A warp's outer rows, twice over so that one barrier a step is enough.
  struct Edges {
    SharedRow bottom[2], top[2];
  };
};

/// The boxes of one launch. Tiles are numbered box by box, with x fastest.
struct TileList {
  static constexpr int most_boxes = 4;
  struct Entry {
    Rectangle box;
    int first_tile, tiles_across;
  };
  Entry entries[most_boxes];
  int count, tiles;
};

/// One warp's rows of a tile.
template <class Real>
class WarpTile {
  using Shape = TileShape<Real>;
  using Row = typename Shape::Row;
  static constexpr int chunk_size = Chunk<Real>::size;
  static constexpr int last = Shape::warp_rows - 1;

 public:
  /// `column` and `row` locate this lane's first cell.
  __device__ WarpTile(const Planes<Real>& planes, int column, int row) : column_(column), row_(row) {
    const Real* sources[Shape::warp_rows];
    int source_row = wrap(row, planes.height);
#pragma unroll
    for (const Real*& source : sources) {
      source = planes.source_row(source_row);
      source_row = next(source_row, planes.height);
    }
#pragma unroll
    for (int c = 0; c < Shape::lane_chunks; ++c) load_chunks(planes, sources, c);
  }

  template <class Stencil>
  __device__ void step(const Stencil& stencil, typename Shape::Edges* edges, int parity) {
    const int warp = threadIdx.y;
    publish(edges[warp].bottom[parity], rows_[0]);
    publish(edges[warp].top[parity], rows_[last]);
    __syncthreads();
    const Row below = fetch(edges[max(warp - 1, 0)].top[parity]);
    const Row above = fetch(edges[min(warp + 1, static_cast<int>(blockDim.y) - 1)].bottom[parity]);
    // The inner rows go first, which hides the wait for the two just fetched.
    const Row second = rows_[1];
    Row south = rows_[0];
#pragma unroll
    for (int r = 1; r <= last; ++r) {
      const Row centre = rows_[r];
      rows_[r] = advance_row(stencil, south, centre, r == last ? above : rows_[r + 1]);
      south = centre;
      if (r == 2) rows_[0] = advance_row(stencil, below, rows_[0], second);
    }
  }

  __device__ void store(const Planes<Real>& planes, const Rectangle& core) {
    if constexpr (Shape::lane_chunks == 2) interleave_lane_pairs();
#pragma unroll
    for (int c = 0; c < Shape::lane_chunks; ++c) {
      const int odd = Shape::lane_chunks == 2 ? threadIdx.x % 2 : 0;
      const int column = column_ + (2 * c - odd) * chunk_size;
      const bool whole = core.holds_columns(column, chunk_size);
#pragma unroll
      for (int r = 0; r <= last; ++r) {
        store_if(whole && core.holds_row(row_ + r), planes.target_row(row_ + r) + column, rows_[r].chunks[c]);
      }
      if (whole || column + chunk_size <= core.left || column >= core.right) continue;
#pragma unroll
      for (int r = 0; r <= last; ++r) {
        if (core.holds_row(row_ + r))
          store_ragged_chunk(planes.target_row(row_ + r), rows_[r].chunks[c], column, core);
      }
    }
  }

 private:
  /// Leaves the even lane of a pair with chunks 0 and 2 of their four, and the odd lane with 1 and 3.
  /// Each store then fills whole 32-byte sectors, which halves the time that a tile's stores take.
  __device__ void interleave_lane_pairs() {
    const bool odd = threadIdx.x % 2;
#pragma unroll
    for (Row& row : rows_) {
#pragma unroll
      for (int i = 0; i < chunk_size; ++i) {
        const Real received = __shfl_xor_sync(whole_warp, odd ? row[i] : row[chunk_size + i], 1);
        row[i] = odd ? received : row[i];
        row[chunk_size + i] = odd ? row[chunk_size + i] : received;
      }
    }
  }

  __device__ void load_chunks(const Planes<Real>& planes, const Real* const* sources, int c) {
    int column = wrap(column_ + c * chunk_size, planes.width);
    if (planes.holds_whole_chunk(column)) {
#pragma unroll
      for (int r = 0; r <= last; ++r) {
        rows_[r].chunks[c] = *reinterpret_cast<const Chunk<Real>*>(sources[r] + column);
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < chunk_size; ++i) {
#pragma unroll
      for (int r = 0; r <= last; ++r) rows_[r].chunks[c].values[i] = sources[r][column];
      column = next(column, planes.width);
    }
  }

  static __device__ void publish(typename Shape::SharedRow& shared, const Row& row) {
#pragma unroll
    for (int c = 0; c < Shape::lane_chunks; ++c) shared[c][threadIdx.x] = row.chunks[c];
  }

  static __device__ Row fetch(const typename Shape::SharedRow& shared) {
    Row row;
#pragma unroll
    for (int c = 0; c < Shape::lane_chunks; ++c) row.chunks[c] = shared[c][threadIdx.x];
    return row;
  }

  Row rows_[Shape::warp_rows];
  int column_, row_;
};

/// Advances the listed boxes by `steps`. A block is one warp wide and has an Edges for each warp.
template <class Real, class Stencil>
__global__ void __launch_bounds__(warp_size* TileShape<Real>::most_warps, 1)
    advance_tiles(Planes<Real> planes, const __grid_constant__ TileList list, int steps, Stencil stencil) {
  using Shape = TileShape<Real>;
  extern __shared__ int4 tile_memory[];

  int entry = list.count - 1;
  while (static_cast<int>(blockIdx.x) < list.entries[entry].first_tile) --entry;
  const auto [box, first_tile, tiles_across] = list.entries[entry];
  const int tile = blockIdx.x - first_tile;
  const int core_width = Shape::core_width(steps);
  const int core_height = Shape::core_height(steps, blockDim.y);
  const int left = box.aligned_left() + tile % tiles_across * core_width;
  const int bottom = box.bottom + tile / tiles_across * core_height;

  join_chain();
  WarpTile<Real> rows(planes, left - Shape::margin(steps) + threadIdx.x * Shape::Row::size,
                      bottom - steps + threadIdx.y * Shape::warp_rows);
#pragma unroll 2
  for (int step = 0; step < steps; ++step) {
    rows.step(stencil, reinterpret_cast<typename Shape::Edges*>(tile_memory), step & 1);
  }
  rows.store(planes, box.clip({left, left + core_width, bottom, bottom + core_height}));
}

}  // namespace halocline::cuda
