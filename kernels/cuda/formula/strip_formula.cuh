// The kernel that takes several stages of a generated 2D formula in one pass over memory. StripShape has its
// plan.
//
// `State` gives the shape, the type `Real` of the state, and for each of its parts: the numbers of the arrays
// that it comes from and goes to, and whether other cells read it.
#pragma once

#include "kernels/cuda/async_copies.cuh"
#include "kernels/cuda/formula/cell_tiles.hpp"
#include "kernels/cuda/threads.cuh"
#include "kernels/formula/memory_cell.hpp"
#include "kernels/formula/strip_shape.hpp"

namespace halocline::cuda {

template <class Formula, class State>
class FormulaStrip {
  using Real = typename State::Real;
  static constexpr int radius = State::shape().radius;
  static constexpr int columns = State::shape().columns;
  static constexpr int levels = State::shape().levels;
  static constexpr int warps = State::shape().warps;
  static constexpr int parts = State::shape().parts;
  static constexpr int depth = State::shape().depth();
  static constexpr int window = State::shape().window();
  static constexpr int margin = State::shape().margin();
  static constexpr int core_width = State::shape().core_width();
  static constexpr int lane_chunks = State::shape().chunks_per_lane(sizeof(Real));
  static constexpr int chunk_pitch = formula::StripShape::chunk_pitch;
  static constexpr int chunk_size = Chunk<Real>::size;

 public:
  using Arguments = formula::Arguments<Formula, depth>;

  /// A group of as many rows as a window has.
  using Buffer = Chunk<Real>[window][parts][lane_chunks][chunk_pitch];

  __device__ __forceinline__ FormulaStrip(const Strips& strips, const Arguments& arguments)
      : strips_(strips),
        arguments_(arguments),
        left_(strips.left - strips.left % formula::StripShape::alignment +
              blockIdx.x % strips.strips_across * core_width - margin),
        bottom_(strips.bottom + blockIdx.x / strips.strips_across * strips.strip_height),
        top_(min(bottom_ + strips.strip_height, strips.top)) {}

  /// In each turn, a group of rows moves on by one place: from memory, through each warp, and back to memory.
  __device__ __forceinline__ void run(Buffer (*buffers)[2]) {
    const int groups = (top_ - bottom_ + 2 * depth * radius + window - 1) / window;
    const int warp = warps > 1 ? __shfl_sync(whole_warp, threadIdx.x / warp_size, 0) : 0;
    await_previous_kernel();
    for (int turn = 0; turn <= groups + warps; ++turn) {
      if (turn < groups) fetch(turn, buffers[0][turn & 1]);
      if (const int group = turn - 1 - warps; group >= 0) store(group, buffers[warps][group & 1]);
      if (const int group = turn - 1 - warp; group >= 0 && group < groups)
        advance(warp, group, buffers[warp][group & 1], buffers[warp + 1][group & 1]);
      await_async_copies();
      __syncthreads();
    }
  }

 private:
  using Row = double[parts][columns];
  using Line = double[parts][columns + 2 * radius];

  /// Its state is in registers. `newest` is the place in `rows` of the highest row that it reads.
  struct Cell : formula::MemoryCell<Formula, depth> {
    const Row* rows;
    const Line& line;
    int newest;

    template <class Type>
    __device__ __forceinline__ double state(int part, Type /*array*/, int x, int y, int /*z*/) const {
      const int column = this->shift[0];
      return y == 0 ? line[part][radius + column + x]
                    : rows[(newest + window - radius + y) % window][part][column];
    }
  };

  /// The row of the grid that a group starts with, once it has been through so many stages.
  __device__ __forceinline__ int first_row(int group, int stages) const {
    return bottom_ - (depth + stages) * radius + group * window;
  }

  /// Calls `visit(row, part, chunk in the buffer, its first column)` for this thread's share of a buffer.
  template <class Visit>
  __device__ __forceinline__ void share_out(Buffer& buffer, const Visit& visit) const {
#pragma unroll
    for (int first = 0; first < warp_size * lane_chunks; first += warp_size * warps) {
      const int chunk = first + threadIdx.x;
      if (lane_chunks % warps != 0 && chunk >= warp_size * lane_chunks) break;
#pragma unroll
      for (int number = 0; number < window * parts; ++number) {
        const int row = number / parts;
        const int part = number % parts;
        visit(row, part, buffer[row][part][chunk % lane_chunks][chunk / lane_chunks],
              left_ + chunk * chunk_size);
      }
    }
  }

  __device__ __forceinline__ Real* address(int array, int column, int row) const {
    return static_cast<Real*>(arguments_.addresses[array]) + (Index{row} * strips_.layout.width + column);
  }

  /// What lies outside the stored box affects no cell that is kept, so any other cells can stand in for it.
  __device__ __forceinline__ void fetch(int group, Buffer& buffer) const {
    share_out(buffer, [&](int row, int part, Chunk<Real>& chunk, int column) {
      copy_async(&chunk, address(State::source(part), min(max(column, 0), strips_.layout.width - chunk_size),
                                 min(first_row(group, 0) + row, strips_.layout.height - 1)));
    });
  }

  __device__ __forceinline__ void store(int group, Buffer& buffer) const {
    const int left = max(left_ + margin, strips_.left);
    const int right = min(left_ + margin + core_width, strips_.right);
    const int first = first_row(group, depth);
    share_out(buffer, [&](int row, int part, const Chunk<Real>& chunk, int column) {
      if (first + row < bottom_ || first + row >= top_ || column + chunk_size <= left || column >= right)
        return;
      Real* const target = address(State::target(part), column, first + row);
      if (column >= left && column + chunk_size <= right) return chunk.store(target);
      for (int i = 0; i < chunk_size; ++i) {
        if (column + i >= left && column + i < right) target[i] = chunk.values[i];
      }
    });
  }

  __device__ __forceinline__ void advance(int warp, int group, const Buffer& from, Buffer& to) {
    const int lane = threadIdx.x % warp_size;
#pragma unroll
    for (int phase = 0; phase < window; ++phase) {
      Row row;
      for_each_chunk([&](int part, int chunk) {
        const Chunk<Real> values = from[phase][part][chunk][lane];
        for (int i = 0; i < chunk_size; ++i) row[part][chunk * chunk_size + i] = values.values[i];
      });
#pragma unroll
      for (int level = 0; level < levels; ++level) {
        const int stage = warp * levels + level;
        take_stage(held_[level], phase, stage, first_row(group, stage + 1) + phase, row);
      }
      for_each_chunk([&](int part, int chunk) {
        Chunk<Real> values;
        for (int i = 0; i < chunk_size; ++i)
          values.values[i] = static_cast<Real>(row[part][chunk * chunk_size + i]);
        to[phase][part][chunk][lane] = values;
      });
    }
  }

  template <class Visit>
  __device__ __forceinline__ static void for_each_chunk(const Visit& visit) {
#pragma unroll
    for (int number = 0; number < parts * lane_chunks; ++number)
      visit(number / lane_chunks, number % lane_chunks);
  }

  /// Takes `row` into the window, and replaces it by the next stage of the window's middle row.
  __device__ __forceinline__ void take_stage(Row* rows, int phase, int stage, int middle_row,
                                             Row& row) const {
#pragma unroll
    for (int i = 0; i < parts * columns; ++i)
      rows[phase][i / columns][i % columns] = row[i / columns][i % columns];
    Line line;
    widen(rows[(phase + window - radius) % window], line);
    const formula::Offset first{
        min(max(left_ + int(threadIdx.x % warp_size) * columns, 0), strips_.layout.width - columns),
        min(max(middle_row, radius), strips_.layout.height - 1 - radius), 0};
#pragma unroll
    for (int column = 0; column < columns; ++column) {
      typename Formula::Values values;
      Formula::evaluate(Cell{{arguments_, strips_.layout, first, {column, 0, 0}, stage}, rows, line, phase},
                        values);
#pragma unroll
      for (int part = 0; part < parts; ++part) row[part][column] = static_cast<Real>(values[part][0]);
    }
  }

  /// Adds the cells that the lanes on either side hold.
  __device__ __forceinline__ static void widen(const Row& row, Line& line) {
#pragma unroll
    for (int part = 0; part < parts; ++part) {
#pragma unroll
      for (int column = 0; column < columns; ++column) line[part][radius + column] = row[part][column];
#pragma unroll
      for (int i = 0; i < radius && State::spreads(part); ++i) {
        line[part][i] = __shfl_up_sync(whole_warp, row[part][columns - radius + i], 1);
        line[part][radius + columns + i] = __shfl_down_sync(whole_warp, row[part][i], 1);
      }
    }
  }

  const Strips& strips_;
  const Arguments& arguments_;
  int left_;  ///< Of the margin.
  int bottom_;
  int top_;
  Row held_[levels][window] = {};
};

template <class Formula, class State>
__device__ __forceinline__ void advance_strip(
    const Strips& strips, const typename FormulaStrip<Formula, State>::Arguments& arguments) {
  using Strip = FormulaStrip<Formula, State>;
  extern __shared__ int4 strip_memory[];
  Strip(strips, arguments).run(reinterpret_cast<typename Strip::Buffer(*)[2]>(strip_memory));
}

}  // namespace halocline::cuda
