// What the fused kernels share: 2D coordinates, 16-byte accesses, and a row held by a warp.
#pragma once

#include "kernels/cuda/async_copies.cuh"
#include "kernels/cuda/threads.cuh"
#include "kernels/cuda/transport/alignment.hpp"

namespace halocline::cuda {

/// A box in a plane's own 32-bit coordinates, in which the first stored cell is (0, 0).
struct Rectangle {
  int left, right, bottom, top;

  constexpr int height() const { return top - bottom; }

  /// Where strips and tiles start: the left edge, rounded down to an aligned column.
  constexpr int aligned_left() const { return left - left % column_alignment; }
  constexpr int count_across(int width) const {
    return static_cast<int>(divide_up(right - aligned_left(), width));
  }

  __device__ Rectangle clip(const Rectangle& other) const {
    return {max(left, other.left), min(right, other.right), max(bottom, other.bottom), min(top, other.top)};
  }
  __device__ bool holds_row(int row) const { return row >= bottom && row < top; }
  __device__ bool holds_columns(int first, int count) const {
    return first >= left && first + count <= right;
  }
};

/// The indices after and before `index` on a periodic axis.
__device__ __forceinline__ int next(int index, int period) { return index + 1 == period ? 0 : index + 1; }

__device__ __forceinline__ int previous(int index, int period) { return (index == 0 ? period : index) - 1; }

/// The source and target of a 2D pass, which share one layout. Strips, tiles and columns need its rows to be
/// 16-byte aligned.
template <class Real>
struct Planes {
  const Real* source;
  Real* target;
  int pitch, width, height;

  __device__ const Real* source_row(int row) const { return source + Index{row} * pitch; }
  __device__ Real* target_row(int row) const { return target + Index{row} * pitch; }

  /// Whether the chunk that starts at a wrapped column can be read with one access.
  __device__ bool holds_whole_chunk(int column) const {
    return column % Chunk<Real>::size == 0 && column + Chunk<Real>::size <= width;
  }
};

/// Stores the part of a chunk that lies inside `clip`. A chunk that crosses the edge of a box is called
/// ragged.
template <class Real>
__device__ __forceinline__ void store_ragged_chunk(Real* row, const Chunk<Real>& chunk, int column,
                                                   const Rectangle& clip) {
#pragma unroll
  for (int i = 0; i < Chunk<Real>::size; ++i) {
    if (clip.holds_columns(column + i, 1)) row[column + i] = chunk.values[i];
  }
}

/// Predicated, for the same reason as copy_async_if.
template <class Real>
__device__ __forceinline__ void store_if(bool condition, Real* global, const Chunk<Real>& chunk) {
  const int4 words = *reinterpret_cast<const int4*>(&chunk);
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.v4.b32 [%1], {%2, %3, %4, %5}; }" ::"r"(
                   int{condition}),
               "l"(global), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
}

/// A lane's adjacent cells in a row that a warp holds in registers.
template <class Real, int Chunks>
struct LaneRow {
  static constexpr int size = Chunks * Chunk<Real>::size;
  Chunk<Real> chunks[Chunks];

  __device__ Real& operator[](int i) { return chunks[i / Chunk<Real>::size].values[i % Chunk<Real>::size]; }
  __device__ Real operator[](int i) const {
    return chunks[i / Chunk<Real>::size].values[i % Chunk<Real>::size];
  }
};

}  // namespace halocline::cuda
