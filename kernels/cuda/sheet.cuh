// How a warp's patch gets its neighbours within a plane: rows from the warps above and below through shared
// memory, columns from the other lanes, and ghosts from the walls.
#pragma once

#include "kernels/cuda/device_pass.cuh"
#include "kernels/cuda/patch.cuh"

namespace halocline::cuda {

template <class RealType, int Chunks, int Rows, int Warps, int Radius>
struct TileShape {
  using Real = RealType;
  using Row = LaneRow<Real, Chunks>;
  using Values = Patch<Real, Chunks, Rows>;
  static constexpr int chunks = Chunks;
  static constexpr int rows = Rows;
  static constexpr int radius = Radius;
  static constexpr int width = warp_size * Row::size;
  static constexpr int most_warps = Warps;

  /// The columns given up on each side: the stale ones, in whole lanes so that accesses stay aligned.
  static constexpr int margin(int stages) { return static_cast<int>(round_up(stages * Radius, Row::size)); }

  static constexpr int core_width(int stages) { return width - 2 * margin(stages); }
  static constexpr int core_height(int stages, int warps) { return warps * Rows - 2 * stages * Radius; }

  /// This lane's place in the tile whose core starts at `left` and `bottom`.
  __device__ static Corner corner(int left, int bottom, int stages) {
    return {left - margin(stages) + static_cast<int>(threadIdx.x) * Row::size,
            bottom - stages * Radius + static_cast<int>(threadIdx.y) * Rows};
  }
};

/// A warp's outer rows in shared memory, twice over so that one barrier a stage is enough.
template <class Shape>
struct Edges {
  using SharedRow = Chunk<typename Shape::Real>[Shape::chunks][warp_size];
  SharedRow bottom[2][Shape::radius], top[2][Shape::radius];
  typename Shape::Real column[Shape::radius][Shape::rows];  ///< Scratch for the cells along a wall.

  __device__ __forceinline__ void publish(const typename Shape::Values& patch, int parity) {
#pragma unroll
    for (int r = 0; r < Shape::radius; ++r) {
#pragma unroll
      for (int c = 0; c < Shape::chunks; ++c) {
        bottom[parity][r][c][threadIdx.x] = patch.rows[r].chunks[c];
        top[parity][r][c][threadIdx.x] = patch.rows[Shape::rows - Shape::radius + r].chunks[c];
      }
    }
  }
};

/// A patch with the rows around it. The outermost cells of a tile lack neighbours, and go stale.
template <class Shape>
class Sheet {
  using Real = typename Shape::Real;
  using Row = typename Shape::Row;
  static constexpr int radius = Shape::radius;
  static constexpr int height = Shape::rows + 2 * radius;

 public:
  using Cells = std::array<Neighbourhood<Real, radius>, Row::size>;

  /// All warps have published their edges, and passed a barrier since.
  __device__ __forceinline__ Sheet(const typename Shape::Values& patch, const Edges<Shape>* edges,
                                   int parity) {
    const Edges<Shape>& below = edges[max(threadIdx.y, 1U) - 1];
    const Edges<Shape>& above = edges[min(threadIdx.y + 1, blockDim.y - 1)];
#pragma unroll
    for (int r = 0; r < radius; ++r) {
#pragma unroll
      for (int c = 0; c < Shape::chunks; ++c) {
        rows_[r].chunks[c] = below.top[parity][r][c][threadIdx.x];
        rows_[height - radius + r].chunks[c] = above.bottom[parity][r][c][threadIdx.x];
      }
    }
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r) rows_[radius + r] = patch.rows[r];
  }

  /// Writes ghosts over the cells beyond the walls, so that the arithmetic need not know of them.
  __device__ __forceinline__ void close_walls(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                              Corner corner, int plane, Edges<Shape>& own) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const int column = pass.inside_wall(0, side) - (corner.column - threadIdx.x * Row::size);
      if (column >= 0 && column < Shape::width) close_column(pass, stage, corner, plane, side, own);
      const int row = pass.inside_wall(1, side) - (corner.row - radius);
      if (row >= 0 && row < height) close_row(pass, stage, corner, plane, side, row);
    }
  }

  /// The lines along x and y of this lane's cells in one row of the patch.
  __device__ __forceinline__ Cells cells(int r) const {
    const Row& centre = rows_[radius + r];
    Real line[Row::size + 2 * radius];
#pragma unroll
    for (int i = 0; i < radius; ++i) {
      line[i] = __shfl_up_sync(whole_warp, centre[Row::size - radius + i], 1);
      line[radius + Row::size + i] = __shfl_down_sync(whole_warp, centre[i], 1);
    }
#pragma unroll
    for (int i = 0; i < Row::size; ++i) line[radius + i] = centre[i];
    Cells cells{};
#pragma unroll
    for (int i = 0; i < Row::size; ++i) {
#pragma unroll
      for (int k = 0; k <= 2 * radius; ++k) {
        cells[i].lines[0][k] = line[i + k];
        cells[i].lines[1][k] = rows_[r + k][i];
      }
    }
    return cells;
  }

 private:
  // Registers cannot be indexed at run time, so these pick and place values by comparing every index.

  /// One lane holds the column next to the wall. It hands each row's cell to a lane of its own.
  __device__ __forceinline__ void close_column(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                               Corner corner, int plane, int side, Edges<Shape>& own) {
    const int inside = pass.inside_wall(0, side) - corner.column;
    const int row = min(threadIdx.x, Shape::rows - 1);
    const WallClosure<Real> closure = pass.walls[0][side].template at<Real>(
        stage.wall_slot, {0, wrap(corner.row + row, pass.values.height), plane});
    visit_column(inside, [&](int r, Real& cell) { own.column[0][r] = cell; });
    __syncwarp();
    if (threadIdx.x < Shape::rows) {
      const Real value = own.column[0][row];
#pragma unroll
      for (int distance = 1; distance <= radius; ++distance)
        own.column[distance - 1][row] = closure.beyond(distance, value, stage.wall_time);
    }
    __syncwarp();
#pragma unroll
    for (int distance = 1; distance <= radius; ++distance)
      visit_column(inside + (side == 0 ? -distance : distance),
                   [&](int r, Real& cell) { cell = own.column[distance - 1][r]; });
    __syncwarp();
  }

  /// Visits the patch's cells in one of this lane's columns, if it has that one.
  template <class Visit>
  __device__ __forceinline__ void visit_column(int column, const Visit& visit) {
#pragma unroll
    for (int i = 0; i < Row::size; ++i) {
      // Left to itself, the compiler would see `i` as `column`, and move the rows to indexable memory.
      int distance = column - i;
      asm volatile("" : "+r"(distance));
      if (distance != 0) continue;
#pragma unroll
      for (int r = 0; r < Shape::rows; ++r) visit(r, rows_[radius + r][i]);
    }
  }

  /// `inside` is the row next to the wall, counted from the sheet's first.
  __device__ __forceinline__ void close_row(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                            Corner corner, int plane, int side, int inside) {
    int stored_column = wrap(corner.column, pass.values.width);
#pragma unroll
    for (int i = 0; i < Row::size; ++i, stored_column = next(stored_column, pass.values.width)) {
      Real value = rows_[0][i];
#pragma unroll
      for (int r = 1; r < height; ++r) value = r == inside ? rows_[r][i] : value;
      const WallClosure<Real> closure =
          pass.walls[1][side].template at<Real>(stage.wall_slot, {stored_column, 0, plane});
#pragma unroll
      for (int distance = 1; distance <= radius; ++distance) {
        const Real ghost = closure.beyond(distance, value, stage.wall_time);
#pragma unroll
        for (int r = 0; r < height; ++r)
          rows_[r][i] = r == inside + (side == 0 ? -distance : distance) ? ghost : rows_[r][i];
      }
    }
  }

  Row rows_[height];
};

}  // namespace halocline::cuda
