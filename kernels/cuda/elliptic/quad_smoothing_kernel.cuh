// Takes all the sweeps of a separable Smoothing in 3D in one pass over memory.
//
// A thread block streams a tile along z. A thread has a few rows of four cells, called quads, and keeps two
// planes of each stage in its registers. So most neighbours are its own. The others come by shuffles along x,
// and through shared memory along y. Every stage spoils one more ring of the tile, so tiles overlap.
#pragma once

#include "kernels/cuda/elliptic/smoothing_stages.cuh"

namespace halocline::cuda {

struct alignas(16) Quad {
  static constexpr int size = 4;

  float of[size];
};

/// If it is `Uniform`, all cells have the same stencil. The number of rows of threads is left to the launch.
/// The padding of the arrays' rows must be finite.
template <bool Uniform>
struct QuadTile {
  static constexpr bool is_uniform = Uniform;
  static constexpr int lanes = 16;
  static constexpr int rows_per_thread = 3;
  static constexpr int most_thread_rows = 16;
  static constexpr int margin = smoothing_stages;
  static constexpr int ring_size = smoothing_stages + 1;
  static constexpr int useful_width = lanes * Quad::size - 2 * margin;

  static constexpr int useful_height(int thread_rows) { return thread_rows * rows_per_thread - 2 * margin; }

  /// Tiles start on whole quads, so they may write a few cells beside those of the task.
  static constexpr int first_column(const Cells& cells) { return cells.first[0] / Quad::size * Quad::size; }

  /// The shared memory of one row of threads.
  struct RowMemory {
    Quad edges[2][smoothing_stages][side_count][lanes];  ///< Two sets, used in turn.
    /// A ring of the last few planes' loads, followed by their inverse diagonals if those differ.
    Quad inputs[ring_size][Uniform ? 1 : 2][rows_per_thread][lanes];
  };
};

using SeparableTask = elliptic::Smoothing<elliptic::SeparableForm, elliptic::CellParents>;

template <class Tile, bool GoesUp>
class QuadThread {
 public:
  __device__ QuadThread(const SeparableTask& task, int tile_x, int tile_y, typename Tile::RowMemory* memory)
      : task_(task),
        own_(memory[threadIdx.y]),
        south_(memory[threadIdx.y > 0 ? threadIdx.y - 1 : 0]),
        north_(memory[std::min(threadIdx.y + 1, blockDim.y - 1)]) {
    const Cells& cells = task.cells;
    const CellLayout& layout = cells.layout;
    const int across = static_cast<int>(threadIdx.x) * Quad::size - Tile::margin;
    const int x = Tile::first_column(cells) + tile_x * Tile::useful_width + across;
    const bool is_useful = across >= 0 && across < Tile::useful_width && x < cells.first[0] + cells.counts[0];
    const int stored_x = layout.image(0, x) / Quad::size * Quad::size;
    const int height = Tile::useful_height(static_cast<int>(blockDim.y));
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const int along = static_cast<int>(threadIdx.y) * rows + row - Tile::margin;
      const int y = tile_y * height + along;
      writes_[row] = is_useful && along >= 0 && along < height && y < cells.counts[1];
      look_up_row(row, stored_x, layout.image(1, cells.first[1] + y));
    }
    uniform_stencil_ = elliptic::stencil_at(task.form, Site{});
  }

  /// Gives the planes from `first` up to `end` their results.
  __device__ void stream(int first, int end) {
    const int start = first - stages;
    look_up_parents(start);
    fetch(start);
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) planes_[stage] = next_plane_;
#pragma unroll 2
    for (int step = 0; step < end + stages - start; ++step) {
      publish_edges(step);
      const int plane = next_plane_;
      Patch newest = take_fetched(step);
      fetch(start + step + 1);
      __syncthreads();
#pragma unroll
      for (int stage = 0; stage < stages; ++stage) newest = take_stage(step, stage, newest);
      if (step >= 2 * stages) write(newest);
      pass_planes_on(planes_, plane);
    }
  }

 private:
  static constexpr int stages = smoothing_stages;
  static constexpr int rows = Tile::rows_per_thread;

  /// A value for each of the thread's cells in a plane.
  using Patch = std::array<Quad, rows>;

  __device__ void look_up_row(int row, int x, int y) {
    const CellLayout& layout = task_.cells.layout;
    offsets_[row] = x + y * static_cast<int>(layout.pitch);
    if constexpr (GoesUp) coarse_rows_[row] = static_cast<int>(task_.parents.offsets[1][y]);
#pragma unroll
    for (int cell = 0; cell < Quad::size; ++cell) {
      const int column = std::min(x + cell, layout.extents[0] - 1);
      if constexpr (!Tile::is_uniform) columns_[row][cell] = task_.form.column(column, y);
      if constexpr (GoesUp) coarse_columns_[cell] = static_cast<int>(task_.parents.offsets[0][column]);
    }
  }

  __device__ elliptic::SmoothingStencil stencil_at(int row, int cell, int plane,
                                                   float inverse_diagonal) const {
    return Tile::is_uniform ? uniform_stencil_
                            : task_.form.stencil(columns_[row][cell], plane, inverse_diagonal);
  }

  __device__ Quad& quad_of(const float* array, int plane, int row) const {
    return *reinterpret_cast<Quad*>(const_cast<float*>(array) + Index{plane} * plane_stride_ + offsets_[row]);
  }

  __device__ void look_up_parents(int plane) {
    if constexpr (GoesUp) coarse_start_ = task_.parents.offsets[2][task_.cells.layout.image(2, plane)];
  }

  /// Starts the loads of a plane, one step before its values are needed.
  __device__ void fetch(int plane) {
    next_plane_ = task_.cells.layout.image(2, plane);
    const float* const coarse = GoesUp ? task_.coarse + coarse_start_ : nullptr;
    look_up_parents(plane + 1);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      next_loads_[row] = quad_of(task_.load, next_plane_, row);
      if constexpr (GoesUp) {
        next_values_[row] = quad_of(task_.smoothed, next_plane_, row);
#pragma unroll
        for (int cell = 0; cell < Quad::size; ++cell)
          next_corrections_[row].of[cell] = coarse[coarse_rows_[row] + coarse_columns_[cell]];
      }
    }
  }

  __device__ static int slot_of(int step) { return (step + Tile::ring_size) % Tile::ring_size; }

  /// Keeps the fetched plane's inputs, and gives the values from which the first stage starts.
  __device__ Patch take_fetched(int step) {
    Patch values;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      Quad inverses;
#pragma unroll
      for (int cell = 0; cell < Quad::size; ++cell) {
        inverses.of[cell] = Tile::is_uniform ? 0 : task_.form.key(columns_[row][cell], next_plane_, 0);
        values[row].of[cell] =
            GoesUp ? next_values_[row].of[cell] + next_corrections_[row].of[cell]
                   : first_sweep(task_.weights, stencil_at(row, cell, next_plane_, inverses.of[cell]),
                                 next_loads_[row].of[cell]);
      }
      own_.inputs[slot_of(step)][0][row][threadIdx.x] = next_loads_[row];
      if constexpr (!Tile::is_uniform) own_.inputs[slot_of(step)][1][row][threadIdx.x] = inverses;
    }
    return values;
  }

  __device__ void publish_edges(int step) const {
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      own_.edges[step % 2][stage][lower_side][threadIdx.x] = centres_[stage][0];
      own_.edges[step % 2][stage][upper_side][threadIdx.x] = centres_[stage][rows - 1];
    }
  }

  /// `ahead` has the values of the next plane.
  __device__ Patch take_stage(int step, int stage, const Patch& ahead) {
    const Patch centres = centres_[stage];
    const auto& inputs = own_.inputs[slot_of(step - 1 - stage)];
    Patch results;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const Quad own = centres[row];
      const Quad south = row > 0 ? centres[row - 1] : south_.edges[step % 2][stage][upper_side][threadIdx.x];
      const Quad north =
          row + 1 < rows ? centres[row + 1] : north_.edges[step % 2][stage][lower_side][threadIdx.x];
      const float west = __shfl_up_sync(whole_warp, own.of[Quad::size - 1], 1, Tile::lanes);
      const float east = __shfl_down_sync(whole_warp, own.of[0], 1, Tile::lanes);
      const Quad loads = inputs[0][row][threadIdx.x];
      const Quad inverses = inputs[Tile::is_uniform ? 0 : 1][row][threadIdx.x];
#pragma unroll
      for (int cell = 0; cell < Quad::size; ++cell) {
        const elliptic::CellValues<float> values{
            own.of[cell],
            {cell > 0 ? own.of[cell - 1] : west, south.of[cell], behind_[stage][row].of[cell]},
            {cell + 1 < Quad::size ? own.of[cell + 1] : east, north.of[cell], ahead[row].of[cell]}};
        results[row].of[cell] = smoothing_stage<GoesUp>(
            stage, task_.weights, stencil_at(row, cell, planes_[stage], inverses.of[cell]), loads.of[cell],
            values);
      }
    }
    behind_[stage] = centres;
    centres_[stage] = ahead;
    return results;
  }

  __device__ void write(const Patch& results) const {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (writes_[row]) quad_of(task_.result, planes_[stages - 1], row) = results[row];
      if (writes_[row] && !GoesUp)
        quad_of(task_.smoothed, planes_[stages - 1], row) = behind_[stages - 1][row];
    }
  }

  const SeparableTask& task_;
  typename Tile::RowMemory& own_;
  const typename Tile::RowMemory& south_;
  const typename Tile::RowMemory& north_;
  int plane_stride_ = static_cast<int>(task_.cells.layout.stride(2));
  bool writes_[rows];
  unsigned offsets_[rows];
  unsigned coarse_rows_[rows];
  unsigned coarse_columns_[Quad::size];
  elliptic::SeparableForm::Column columns_[rows][Quad::size];
  elliptic::SmoothingStencil uniform_stencil_;

  int next_plane_;
  Index coarse_start_;  ///< For the plane after that.
  Patch next_loads_;
  Patch next_values_;
  Patch next_corrections_;

  // Each stage's plane, what it reads there, and what it reads in the plane behind.
  int planes_[stages];
  Patch centres_[stages]{};
  Patch behind_[stages]{};
};

/// blockIdx.x numbers the tiles, and blockIdx.y the bands of `band_planes` planes along z.
template <class Tile, bool GoesUp>
__global__ void __launch_bounds__(Tile::lanes* Tile::most_thread_rows, 1)
    smooth_quads(const __grid_constant__ SeparableTask task, int tiles_across, int band_planes) {
  extern __shared__ Quad quad_memory[];
  const int first = static_cast<int>(blockIdx.y) * band_planes;
  const int end = std::min(first + band_planes, task.cells.counts[2]);
  await_previous_kernel();
  QuadThread<Tile, GoesUp>(task, blockIdx.x % tiles_across, blockIdx.x / tiles_across,
                           reinterpret_cast<typename Tile::RowMemory*>(quad_memory))
      .stream(task.cells.first[2] + first, task.cells.first[2] + end);
}

}  // namespace halocline::cuda
