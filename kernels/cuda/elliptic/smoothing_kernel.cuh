// Takes all the sweeps of a Smoothing in one pass over memory.
//
// A thread block streams a tile along the last axis. Each stage works one plane behind the stage before it. A
// thread has a few rows of one column, and keeps two planes of each stage in its registers. It gets its
// neighbours' values through shared memory, for all stages in one access. Every stage spoils one more ring of
// the tile, so tiles overlap by sweep_count cells on each side.
#pragma once

#include "kernels/cuda/threads.cuh"
#include "kernels/elliptic/level_forms.hpp"

namespace halocline::cuda {

/// In 2D a tile is one row, and streams along y.
template <int Dimensions>
struct SmoothingTile {
  static constexpr int stream_axis = Dimensions - 1;
  static constexpr int width = Dimensions == 3 ? 64 : 256;
  static constexpr int thread_rows = Dimensions == 3 ? 8 : 1;
  static constexpr int rows_per_thread = Dimensions == 3 ? 4 : 1;
  static constexpr int height = thread_rows * rows_per_thread;
  static constexpr int threads = width * thread_rows;

  static constexpr int margin_x = elliptic::sweep_count;
  static constexpr int margin_y = Dimensions == 3 ? elliptic::sweep_count : 0;
  static constexpr int useful_width = width - 2 * margin_x;
  static constexpr int useful_height = height - 2 * margin_y;

  /// Two planes, used in turn, with room for the reads of the outermost threads.
  static constexpr int plane_values = width * height;
  static constexpr int shared_bytes = (2 * plane_values + 2 * width) * 16;
};

/// One value for each stage.
struct alignas(16) StageValues {
  float of[elliptic::sweep_count];
};

template <class Tile, class Form, class Parents, bool GoesUp>
class SmoothingThread {
 public:
  using Task = elliptic::Smoothing<Form, Parents>;

  __device__ SmoothingThread(const Task& task, int tile_x, int tile_y) : task_(task) {
    const elliptic::Cells& cells = task.cells;
    const int x = tile_x * Tile::useful_width + static_cast<int>(threadIdx.x) - Tile::margin_x;
    const bool is_useful = threadIdx.x >= Tile::margin_x && threadIdx.x < Tile::width - Tile::margin_x;
    x_ = cells.layout.image(0, cells.first[0] + x);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const int in_tile = static_cast<int>(threadIdx.y) * rows + row - Tile::margin_y;
      const int y = tile_y * Tile::useful_height + in_tile;
      const int stored_y = is_flat ? 0 : cells.layout.image(1, cells.first[1] + y);
      writes_[row] = is_useful && x < cells.counts[0] && in_tile >= 0 && in_tile < Tile::useful_height &&
                     y < cells.counts[1];
      offsets_[row] = x_ + stored_y * static_cast<int>(cells.layout.pitch);
      columns_[row] = task.form.column(x_, stored_y);
      if constexpr (GoesUp) {
        coarse_offsets_[row] =
            static_cast<int>(task.parents.offsets[0][x_] + (is_flat ? 0 : task.parents.offsets[1][stored_y]));
      }
    }
  }

  /// Gives the planes from `first` up to `end` their results.
  __device__ void stream(int first, int end, StageValues* shared) {
    StageValues* const own = shared + Tile::width + threadIdx.y * rows * Tile::width + threadIdx.x;
    const int start = first - stages;
    fetch(start);
#pragma unroll
    for (int stage = 0; stage <= stages; ++stage) planes_[stage] = next_plane_;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
#pragma unroll
      for (int stage = 0; stage <= stages; ++stage) keys_[row][stage] = key_of_next(row);
    }
#pragma unroll 2
    for (int plane = start; plane < end + stages; ++plane) {
      StageValues* const published = own + (plane & 1) * Tile::plane_values;
#pragma unroll
      for (int row = 0; row < rows; ++row) published[row * Tile::width] = centres_[row];
      float newest[rows];
      take_fetched(newest);
      fetch(plane + 1);
      __syncthreads();
      advance(newest, published, plane - stages >= first);
    }
  }

 private:
  static constexpr int stages = elliptic::sweep_count;
  static constexpr int rows = Tile::rows_per_thread;
  static constexpr bool is_flat = Tile::stream_axis == 1;

  __device__ Index start_of(int plane) const { return plane * task_.cells.layout.stride(Tile::stream_axis); }

  __device__ typename Form::Column column_at(int row, int plane) const {
    return is_flat ? task_.form.column(x_, plane) : columns_[row];
  }

  __device__ typename Form::Key key_of_next(int row) const {
    return task_.form.key(column_at(row, next_plane_), is_flat ? 0 : next_plane_,
                          start_of(next_plane_) + offsets_[row]);
  }

  /// Starts the loads of a plane, one step before its values are needed.
  __device__ void fetch(int plane) {
    next_plane_ = task_.cells.layout.image(Tile::stream_axis, plane);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const Index offset = start_of(next_plane_) + offsets_[row];
      next_loads_[row] = task_.load[offset];
      next_keys_[row] = key_of_next(row);
      if constexpr (GoesUp) {
        next_values_[row] = task_.smoothed[offset];
        next_corrections_[row] = task_.parents.value(
            task_.coarse, task_.parents.offsets[Tile::stream_axis][next_plane_] + coarse_offsets_[row],
            offset);
      }
    }
  }

  /// Moves the window of planes on by one, and gives the values from which the first stage starts.
  __device__ void take_fetched(float (&newest)[rows]) {
#pragma unroll
    for (int stage = stages; stage > 0; --stage) planes_[stage] = planes_[stage - 1];
    planes_[0] = next_plane_;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
#pragma unroll
      for (int stage = stages; stage > 0; --stage) {
        loads_[row][stage] = loads_[row][stage - 1];
        keys_[row][stage] = keys_[row][stage - 1];
      }
      loads_[row][0] = next_loads_[row];
      keys_[row][0] = next_keys_[row];
      newest[row] = GoesUp ? next_values_[row] + next_corrections_[row]
                           : elliptic::relaxed(0, loads_[row][0], elliptic::sweep_weight(0),
                                               stencil_at(row, 0).inverse_diagonal);
    }
  }

  __device__ elliptic::SmoothingStencil stencil_at(int row, int planes_behind) const {
    const int plane = planes_[planes_behind];
    return task_.form.stencil(column_at(row, plane), is_flat ? 0 : plane, keys_[row][planes_behind]);
  }

  __device__ void advance(float (&newest)[rows], const StageValues* published, bool has_results) {
    StageValues south = is_flat ? StageValues{} : published[-Tile::width];
    float smoothed[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const StageValues west = published[row * Tile::width - 1];
      const StageValues east = published[row * Tile::width + 1];
      const StageValues north = is_flat          ? StageValues{}
                                : row + 1 < rows ? centres_[(row + 1) % rows]
                                                 : published[rows * Tile::width];
      const StageValues centre = centres_[row];
#pragma unroll
      for (int stage = 0; stage < stages; ++stage) {
        const float own = centre.of[stage];
        const float behind = behind_[row].of[stage];
        const elliptic::CellValues<float> values{
            own,
            {west.of[stage], is_flat ? behind : south.of[stage], is_flat ? own : behind},
            {east.of[stage], is_flat ? newest[row] : north.of[stage], is_flat ? own : newest[row]}};
        centres_[row].of[stage] = newest[row];
        newest[row] = take_stage(row, stage, values);
      }
      smoothed[row] = centre.of[stages - 1];
      behind_[row] = centre;
      south = centre;
    }
    if (has_results) write(newest, smoothed);
  }

  /// On the way down, the first sweep needs no stage, and the last stage gives the residual.
  __device__ float take_stage(int row, int stage, const elliptic::CellValues<float>& values) const {
    const elliptic::SmoothingStencil stencil = stencil_at(row, stage + 1);
    const float residual = stencil.residual(loads_[row][stage + 1], values);
    if (!GoesUp && stage == stages - 1) return residual;
    return elliptic::relaxed(values.centre, residual, elliptic::sweep_weight(GoesUp ? stage : stage + 1),
                             stencil.inverse_diagonal);
  }

  __device__ void write(const float (&results)[rows], const float (&smoothed)[rows]) const {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (!writes_[row]) continue;
      const Index offset = start_of(planes_[stages]) + offsets_[row];
      task_.result[offset] = results[row];
      if constexpr (!GoesUp) task_.smoothed[offset] = smoothed[row];
    }
  }

  const Task& task_;
  int x_;
  bool writes_[rows];
  int offsets_[rows];
  int coarse_offsets_[rows];
  typename Form::Column columns_[rows];

  int next_plane_;
  float next_loads_[rows];
  float next_values_[rows];
  float next_corrections_[rows];
  typename Form::Key next_keys_[rows];

  // By the number of planes behind the newest.
  int planes_[stages + 1];
  float loads_[rows][stages + 1]{};
  typename Form::Key keys_[rows][stages + 1];

  // What each stage reads in its own plane, and in the plane behind that.
  StageValues centres_[rows]{};
  StageValues behind_[rows]{};
};

/// blockIdx.x numbers the tiles, and blockIdx.y the bands of `band_planes` planes along the last axis.
template <class Tile, class Form, class Parents, bool GoesUp>
__global__ void __launch_bounds__(Tile::threads)
    smooth_tiles(const __grid_constant__ elliptic::Smoothing<Form, Parents> task, int tiles_across,
                 int band_planes) {
  extern __shared__ StageValues smoothing_memory[];
  const int first = static_cast<int>(blockIdx.y) * band_planes;
  const int end = std::min(first + band_planes, task.cells.counts[Tile::stream_axis]);
  const int origin = task.cells.first[Tile::stream_axis];
  await_previous_kernel();
  SmoothingThread<Tile, Form, Parents, GoesUp>(task, blockIdx.x % tiles_across, blockIdx.x / tiles_across)
      .stream(origin + first, origin + end, smoothing_memory);
}

}  // namespace halocline::cuda
