// Takes all the sweeps of any Smoothing in one pass over memory.
//
// A thread block streams a tile along the last axis. A thread has a few rows of one column, and keeps two
// planes of each stage in its registers. It gets its neighbours' values through shared memory, for all stages
// in one access. Every stage spoils one more ring of the tile, so tiles overlap by sweep_count cells on each
// side.
#pragma once

#include "kernels/cuda/elliptic/smoothing_stages.cuh"

namespace halocline::cuda {

/// In 2D a tile is one row, and streams along y. A `Small` tile in 3D wastes more of its cells, but takes
/// each step much sooner.
template <int Dimensions, bool Small = false>
struct SmoothingTile {
  static constexpr int stream_axis = Dimensions - 1;
  static constexpr int width = Dimensions == 2 ? 256 : Small ? 32 : 64;
  static constexpr int thread_rows = Dimensions == 2 ? 1 : Small ? 24 : 8;
  static constexpr int rows_per_thread = Dimensions == 3 && !Small ? 4 : 1;
  static constexpr int height = thread_rows * rows_per_thread;
  static constexpr int threads = width * thread_rows;

  static constexpr int margin_x = elliptic::sweep_count;
  static constexpr int margin_y = Dimensions == 3 ? elliptic::sweep_count : 0;
  static constexpr int useful_width = width - 2 * margin_x;
  static constexpr int useful_height = height - 2 * margin_y;

  static constexpr int plane_values = width * height;
  /// Two planes of StageValues, used in turn. Each lies between spare rows, which the outermost threads read.
  static constexpr int published_stride = plane_values + width;
  static constexpr int published_values = 2 * published_stride + width;
  /// Those, and a plane of loads and keys for each stage.
  static constexpr int shared_bytes = published_values * 16 + elliptic::sweep_count * plane_values * 8;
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
    const Cells& cells = task.cells;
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
    const int place = static_cast<int>(threadIdx.y * rows * Tile::width + threadIdx.x);
    inputs_ = reinterpret_cast<Input*>(shared + Tile::published_values) + place;
    const int start = first - stages;
    fetch(start);
    latest_key_ = next_inputs_[0].key;
    latest_stencil_ = task_.form.stencil(column_at(0, next_plane_), is_flat ? 0 : next_plane_, latest_key_);
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      planes_[stage] = next_plane_;
      keep_inputs(stage, next_inputs_);
    }
#pragma unroll 2
    for (int step = 0; step < end + stages - start; ++step) {
      StageValues* const published = shared + Tile::width + place + step % 2 * Tile::published_stride;
#pragma unroll
      for (int row = 0; row < rows; ++row) published[row * Tile::width] = centres_[row];
      const int plane = next_plane_;
      Input inputs[rows];
      float newest[rows];
      take_fetched(inputs, newest);
      fetch(start + step + 1);
      __syncthreads();
      advance(step, newest, published);
      keep_inputs(step, inputs);
      pass_planes_on(planes_, plane);
    }
  }

 private:
  static constexpr int stages = smoothing_stages;
  static constexpr int rows = Tile::rows_per_thread;
  static constexpr bool is_flat = Tile::stream_axis == 1;

  /// What every stage needs of a cell.
  struct alignas(8) Input {
    float load;
    typename Form::Key key;
  };

  __device__ Index start_of(int plane) const { return Index{plane} * plane_stride_; }

  __device__ typename Form::Column column_at(int row, int plane) const {
    return is_flat ? task_.form.column(x_, plane) : columns_[row];
  }

  /// Most cells of a material have the same stencil as the one before, which saves its loads.
  __device__ elliptic::SmoothingStencil stencil_at(int row, int plane, typename Form::Key key) {
    if (!Form::key_decides || key != latest_key_)
      latest_stencil_ = task_.form.stencil(column_at(row, plane), is_flat ? 0 : plane, key);
    latest_key_ = key;
    return latest_stencil_;
  }

  /// The inputs of the last few steps are in a ring.
  __device__ Input& input_of(int step, int row) const {
    return inputs_[(step & (stages - 1)) * Tile::plane_values + row * Tile::width];
  }

  __device__ void keep_inputs(int step, const Input (&inputs)[rows]) const {
#pragma unroll
    for (int row = 0; row < rows; ++row) input_of(step, row) = inputs[row];
  }

  /// Starts the loads of a plane, one step before its values are needed.
  __device__ void fetch(int plane) {
    next_plane_ = task_.cells.layout.image(Tile::stream_axis, plane);
    const Index start = start_of(next_plane_);
    const Index coarse_start = GoesUp ? task_.parents.offsets[Tile::stream_axis][next_plane_] : 0;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const Index offset = start + offsets_[row];
      next_inputs_[row] = {(task_.load + start)[offsets_[row]],
                           task_.form.key(column_at(row, next_plane_), is_flat ? 0 : next_plane_, offset)};
      if constexpr (GoesUp) {
        next_values_[row] = (task_.smoothed + start)[offsets_[row]];
        next_corrections_[row] = static_cast<float>(
            task_.parents.value(task_.coarse, coarse_start + coarse_offsets_[row], offset));
      }
    }
  }

  /// Gives the fetched plane's inputs, and the values from which the first stage starts.
  __device__ void take_fetched(Input (&inputs)[rows], float (&newest)[rows]) {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      inputs[row] = next_inputs_[row];
      newest[row] = GoesUp ? next_values_[row] + next_corrections_[row]
                           : first_sweep(task_.weights, stencil_at(row, next_plane_, inputs[row].key),
                                         inputs[row].load);
    }
  }

  __device__ void advance(int step, float (&newest)[rows], const StageValues* published) {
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
        newest[row] = take_stage(row, stage, input_of(step - 1 - stage, row), values);
      }
      smoothed[row] = centre.of[stages - 1];
      behind_[row] = centre;
      south = centre;
    }
    if (step >= 2 * stages) write(newest, smoothed);
  }

  __device__ float take_stage(int row, int stage, Input input, const elliptic::CellValues<float>& values) {
    if (!GoesUp && !Form::gives_residual && stage == stages - 1) return 0;
    return smoothing_stage<GoesUp>(stage, task_.weights, stencil_at(row, planes_[stage], input.key),
                                   input.load, values);
  }

  __device__ void write(const float (&results)[rows], const float (&smoothed)[rows]) const {
    float* const result = task_.result + start_of(planes_[stages - 1]);
    float* const kept = task_.smoothed + start_of(planes_[stages - 1]);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (writes_[row] && (GoesUp || Form::gives_residual)) result[offsets_[row]] = results[row];
      if (writes_[row] && !GoesUp) kept[offsets_[row]] = smoothed[row];
    }
  }

  const Task& task_;
  int plane_stride_ = static_cast<int>(task_.cells.layout.stride(Tile::stream_axis));
  int x_;
  bool writes_[rows];
  unsigned offsets_[rows];
  unsigned coarse_offsets_[rows];
  typename Form::Column columns_[rows];
  Input* inputs_;
  typename Form::Key latest_key_;
  elliptic::SmoothingStencil latest_stencil_;

  int next_plane_;
  Input next_inputs_[rows];
  float next_values_[rows];
  float next_corrections_[rows];

  // Each stage's plane, what it reads there, and what it reads in the plane behind.
  int planes_[stages];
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
