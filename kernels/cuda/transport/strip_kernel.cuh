// The fused kernel for the five-point stencil on large boxes, away from walls.
//
// The box is cut into strips along x, and each strip into bands along y. A thread block marches through one
// band, row by row. Its warps form a pipeline: each takes a few time steps, holds two rows of each of those
// time levels in registers, and hands finished rows to the next warp through shared memory. So a strip is as
// wide as one warp's registers allow for a few levels, while the pass takes the steps of all the warps
// together, and only `steps` columns on each side are redundant.
//
// All warps run the same instructions, and the main loop's body is one basic block, apart from a rare branch
// for chunks that cross the edge of a box ("ragged" chunks). That lets the compiler interleave memory
// accesses with arithmetic.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/cuda/transport/plane.cuh"

namespace halocline::cuda {

template <class RealType>
struct StripShape {
  using Real = RealType;

  /// Warps in the pipeline. It is also the number of chunks that each lane holds of a row, so a row has one
  /// chunk for each thread of the thread block.
  static constexpr int warps = 4;
  /// Steps that each warp takes. A fifth would spill registers.
  static constexpr int levels = 4;
  /// Rows processed between two barriers. A time level's south, centre and north rows rotate through three
  /// sets of registers, so after three rows they are back in place and the loop needs no register moves.
  static constexpr int batch_rows = 3;
  /// Batches in flight from global memory.
  static constexpr int lookahead = 2;

  using Row = LaneRow<Real, warps>;
  static constexpr int steps = warps * levels;
  static constexpr int threads = warps * warp_size;
  static constexpr int core_width = warp_size * Row::size - 2 * steps;
  /// The rows that a band processes in addition to those that it stores: its halo, and the pipeline's delay.
  static constexpr int extra_rows = 2 * steps + warps * batch_rows;

  /// Shared memory holds a ring of batches for the loads, then two batches for each warp's output.
  static constexpr int first_output_batch(int warp) { return lookahead + 1 + 2 * warp; }
  static constexpr unsigned batch_bytes = batch_rows * threads * sizeof(Chunk<Real>);
  static constexpr unsigned shared_bytes = first_output_batch(warps) * batch_bytes;
};

/// The byte offset of a row's chunk in shared memory. Loading and storing access one chunk per thread, while
/// computing accesses four adjacent chunks per lane. The XOR swizzle avoids bank conflicts in both patterns.
__device__ __forceinline__ unsigned chunk_offset(unsigned chunk) { return (chunk ^ (chunk >> 3 & 3)) * 16; }

/// One thread's position in a ring of batches in shared memory.
template <class Shape>
class BatchRing {
 public:
  using Slot = Chunk<typename Shape::Real>;

  /// The ring occupies `count` batches of shared memory, from batch `first` on. The position starts at batch
  /// `first + start`.
  __device__ BatchRing(unsigned chunk, int first, int count, int start)
      : first_(chunk_offset(chunk) + first * batch_bytes),
        last_(first_ + (count - 1) * batch_bytes),
        current_(first_ + start * batch_bytes) {}

  /// The thread's chunk in row `index` of the current batch. With `following` from 1 to 3, the later chunks
  /// of the same lane.
  __device__ Slot* row(int index, unsigned following = 0) const {
    extern __shared__ __align__(128) char strip_memory[];
    return reinterpret_cast<Slot*>(strip_memory + (current_ ^ following * 16)) + index * Shape::threads;
  }
  __device__ void turn() { current_ = current_ == last_ ? first_ : current_ + batch_bytes; }

 private:
  static constexpr unsigned batch_bytes = Shape::batch_bytes;
  unsigned first_, last_, current_;
};

/// Feeds one chunk of each row from global memory into the pipeline.
template <class Shape>
class StripLoader {
  using Real = typename Shape::Real;

 public:
  __device__ StripLoader(const Planes<Real>& planes, int column, int row)
      : planes_(planes),
        ring_(threadIdx.x, 0, Shape::lookahead + 1, 0),
        column_(wrap(column, planes.width)),
        row_(wrap(row, planes.height)) {}

  __device__ bool ragged() const { return !planes_.holds_whole_chunk(column_); }

  __device__ void load_ragged() const {
    int row = row_;
#pragma unroll
    for (int r = 0; r < Shape::batch_rows; ++r, row = next(row, planes_.height)) {
      int column = column_;
#pragma unroll
      for (int i = 0; i < Chunk<Real>::size; ++i, column = next(column, planes_.width)) {
        __pipeline_memcpy_async(&ring_.row(r)->values[i], planes_.source_row(row) + column, sizeof(Real));
      }
    }
  }

  /// Starts to load the next row, unless this thread's chunk is ragged.
  __device__ void load_whole(int r) {
    copy_async_if(!ragged(), ring_.row(r), planes_.source_row(row_) + column_);
    row_ = next(row_, planes_.height);
  }

  __device__ void turn() {
    __pipeline_commit();
    ring_.turn();
  }

 private:
  const Planes<Real>& planes_;
  BatchRing<Shape> ring_;
  int column_, row_;
};

/// Stores one chunk of each row that leaves the pipeline to global memory, if it lies within the band.
template <class Shape>
class StripStorer {
  using Real = typename Shape::Real;

 public:
  __device__ StripStorer(const Planes<Real>& planes, int column, const Rectangle& band)
      : planes_(planes),
        ring_(threadIdx.x, Shape::first_output_batch(Shape::warps - 1), 2, 1),
        band_(band),
        column_(column),
        row_(band.bottom - Shape::extra_rows) {}

  __device__ bool finished() const { return row_ >= band_.top; }
  __device__ bool ragged() const {
    return !whole() && column_ + Chunk<Real>::size > band_.left && column_ < band_.right;
  }

  __device__ void store_ragged() const {
#pragma unroll
    for (int r = 0; r < Shape::batch_rows; ++r) {
      if (!band_.holds_row(row_ + r)) continue;
      store_ragged_chunk(planes_.target_row(row_ + r), *ring_.row(r), column_, band_);
    }
  }

  __device__ Chunk<Real> fetch(int r) const { return *ring_.row(r); }

  /// Stores the next row, unless this thread's chunk is ragged.
  __device__ void store_whole(const Chunk<Real>& chunk) {
    store_if(whole() && band_.holds_row(row_), planes_.target_row(row_) + column_, chunk);
    ++row_;
  }

  __device__ void turn() { ring_.turn(); }

 private:
  __device__ bool whole() const { return band_.holds_columns(column_, Chunk<Real>::size); }

  const Planes<Real>& planes_;
  BatchRing<Shape> ring_;
  Rectangle band_;
  int column_, row_;
};

/// Advances a warp's row by one step. The row's first and last cells lack a neighbour, and become invalid.
template <class Row, class Stencil>
__device__ __forceinline__ Row advance_row(const Stencil& stencil, const Row& south, const Row& centre,
                                           const Row& north) {
  constexpr int last = Row::size - 1;
  const auto west = __shfl_up_sync(whole_warp, centre[last], 1);
  const auto east = __shfl_down_sync(whole_warp, centre[0], 1);
  Row result;
#pragma unroll
  for (int i = 0; i <= last; ++i) {
    result[i] = stencil(centre[i], i == 0 ? west : centre[i - 1], i == last ? east : centre[i + 1], south[i],
                        north[i]);
  }
  return result;
}

/// One warp of the pipeline. For each row that it takes, it hands on the row `levels` below, advanced by
/// `levels` steps.
template <class Shape>
class StripWarp {
  using Row = typename Shape::Row;

 public:
  __device__ StripWarp(int warp, unsigned chunk)
      : input_(warp == 0 ? BatchRing<Shape>(chunk, 0, Shape::lookahead + 1, 0)
                         : BatchRing<Shape>(chunk, Shape::first_output_batch(warp - 1), 2, 1)),
        output_(chunk, Shape::first_output_batch(warp), 2, 0) {}

  template <class Stencil>
  __device__ void advance(const Stencil& stencil, int r) {
    Row row;
#pragma unroll
    for (int c = 0; c < Shape::warps; ++c) row.chunks[c] = *input_.row(r, c);
#pragma unroll
    for (int level = 0; level < Shape::levels; ++level) {
      const Row advanced = advance_row(stencil, south_[level], centre_[level], row);
      south_[level] = centre_[level];
      centre_[level] = row;
      row = advanced;
    }
#pragma unroll
    for (int c = 0; c < Shape::warps; ++c) *output_.row(r, c) = row.chunks[c];
  }

  __device__ void turn() {
    input_.turn();
    output_.turn();
  }

 private:
  BatchRing<Shape> input_, output_;
  Row south_[Shape::levels] = {};
  Row centre_[Shape::levels] = {};
};

/// Advances `box` by Shape::steps. There is a thread block for each band of each strip.
template <class Shape, class Stencil>
__global__ void __launch_bounds__(Shape::threads, 2)
    advance_strips(const __grid_constant__ Planes<typename Shape::Real> planes, Rectangle box, int band_rows,
                   Stencil stencil) {
  using Slot = Chunk<typename Shape::Real>;

  const int left = box.aligned_left() + blockIdx.x * Shape::core_width;
  const int bottom = box.bottom + blockIdx.y * band_rows;
  const int column = left - Shape::steps + threadIdx.x * Slot::size;
  const Rectangle band = box.clip({left, left + Shape::core_width, bottom, bottom + band_rows});

  StripLoader<Shape> loader(planes, column, bottom - Shape::steps);
  StripWarp<Shape> warp(threadIdx.x / warp_size, threadIdx.x % warp_size * Shape::warps);
  StripStorer<Shape> storer(planes, column, band);
  const bool ragged = loader.ragged() || storer.ragged();

  await_previous_kernel();
#pragma unroll 1
  for (int batch = 0; batch < Shape::lookahead; ++batch) {
    if (loader.ragged()) loader.load_ragged();
#pragma unroll
    for (int r = 0; r < Shape::batch_rows; ++r) loader.load_whole(r);
    loader.turn();
  }
#pragma unroll 1
  while (!storer.finished()) {
    __pipeline_wait_prior(Shape::lookahead - 1);
    __syncthreads();
    if (ragged) [[unlikely]] {
      if (loader.ragged()) loader.load_ragged();
      if (storer.ragged()) storer.store_ragged();
    }
#pragma unroll
    for (int r = 0; r < Shape::batch_rows; ++r) {
      const Slot finished = storer.fetch(r);
      warp.advance(stencil, r);
      loader.load_whole(r);
      storer.store_whole(finished);
    }
    loader.turn();
    warp.turn();
    storer.turn();
  }
  __pipeline_wait_prior(0);
}

}  // namespace halocline::cuda
