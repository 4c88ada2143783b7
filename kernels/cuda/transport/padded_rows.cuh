// How a warp's rows get their neighbours within a plane: rows from the warps above and below through shared
// memory, columns from the other lanes, and ghosts from the walls.
#pragma once

#include "kernels/cuda/transport/device_pass.cuh"
#include "kernels/cuda/transport/warp_rows.cuh"

namespace halocline::cuda {

/// The cells of a tile's outermost ring lack a neighbour, so a stage leaves them invalid, and each further
/// stage one more ring. What is still valid after the last stage is the tile's core.
template <class RealType, int Chunks, int Rows, int Warps, int Radius>
struct TileShape {
  using Real = RealType;
  using Row = LaneRow<Real, Chunks>;
  using Values = WarpRows<Real, Chunks, Rows>;
  static constexpr int chunks = Chunks;
  static constexpr int rows = Rows;
  static constexpr int radius = Radius;
  static constexpr int width = warp_size * Row::size;
  static constexpr int most_warps = Warps;

  /// The columns on each side of the core, rounded up to whole lanes so that accesses stay aligned.
  static constexpr int margin(int stages) { return static_cast<int>(round_up(stages * Radius, Row::size)); }

  static constexpr int core_width(int stages) { return width - 2 * margin(stages); }
  static constexpr int core_height(int stages, int warps) { return warps * Rows - 2 * stages * Radius; }

  /// This lane's place in the tile whose core starts at `left` and `bottom`.
  __device__ static Corner corner(int left, int bottom, int stages) {
    return {left - margin(stages) + static_cast<int>(threadIdx.x) * Row::size,
            bottom - stages * Radius + static_cast<int>(threadIdx.y) * Rows};
  }
};

/// A warp's top and bottom rows in shared memory. They are double-buffered, so one barrier a stage is enough.
template <class Shape>
struct Edges {
  using SharedRow = Chunk<typename Shape::Real>[Shape::chunks][warp_size];
  SharedRow bottom[2][Shape::radius], top[2][Shape::radius];
  typename Shape::Real column[Shape::radius][Shape::rows];  ///< Scratch for the cells along a wall.

  __device__ __forceinline__ void publish(const typename Shape::Values& own_rows, int parity) {
#pragma unroll
    for (int r = 0; r < Shape::radius; ++r) {
#pragma unroll
      for (int c = 0; c < Shape::chunks; ++c) {
        bottom[parity][r][c][threadIdx.x] = own_rows.rows[r].chunks[c];
        top[parity][r][c][threadIdx.x] = own_rows.rows[Shape::rows - Shape::radius + r].chunks[c];
      }
    }
  }
};

/// Gives a lane's cells one of their coefficients. On the faces along y or z, `beyond` holds that of the next
/// row or plane. Other coefficients ignore it.
template <class Cells, class Row>
__device__ __forceinline__ void set_coefficient(Cells& cells, int index, const Row& own, const Row& beyond) {
  const bool is_face = coefficient::is_on_faces(index);
  const bool along_x = is_face && coefficient::axis_of(index) == 0;
  const auto next_lane = along_x ? __shfl_down_sync(whole_warp, own[0], 1) : 0;
#pragma unroll
  for (int i = 0; i < Row::size; ++i) {
    cells[i].own[index] = own[i];
    if (along_x) cells[i].upper[index] = i + 1 < Row::size ? own[i + 1] : next_lane;
    if (is_face && !along_x) cells[i].upper[index] = beyond[i];
  }
}

/// A warp's rows, with those of its neighbours above and below.
template <class Shape>
class PaddedRows {
  using Real = typename Shape::Real;
  using Row = typename Shape::Row;
  static constexpr int radius = Shape::radius;
  static constexpr int height = Shape::rows + 2 * radius;

 public:
  using Cells = std::array<Neighbourhood<Real, radius>, Row::size>;

  /// All warps have published their edges, and passed a barrier since.
  __device__ __forceinline__ PaddedRows(const typename Shape::Values& own_rows, const Edges<Shape>* edges,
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
    for (int r = 0; r < Shape::rows; ++r) rows_[radius + r] = own_rows.rows[r];
  }

  /// Overwrites the cells beyond the walls with ghost values, so the stencil needs no special case.
  __device__ __forceinline__ void write_ghosts(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                               Corner corner, int plane, Edges<Shape>& own) {
#pragma unroll
    for (int side = 0; side < side_count; ++side) {
      const int column = pass.walls[0][side].inside - (corner.column - threadIdx.x * Row::size);
      if (column >= 0 && column < Shape::width) write_ghost_columns(pass, stage, corner, plane, side, own);
      const int row = pass.walls[1][side].inside - (corner.row - radius);
      if (row >= 0 && row < height) write_ghost_rows(pass, stage, corner, plane, side, row);
    }
  }

  /// The Neighbourhood of each of this lane's cells in the warp's row `r`. Only lines x and y are set.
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
  // Registers cannot be indexed at run time, so the functions below loop over all indices at compile time and
  // compare each with the one that they want.

  /// A single lane holds the whole column next to the wall. It passes the cells through shared memory, so
  /// that each row's ghosts are computed by a different lane.
  __device__ __forceinline__ void write_ghost_columns(const DevicePass<Real>& pass,
                                                      const StageOf<Real>& stage, Corner corner, int plane,
                                                      int side, Edges<Shape>& own) {
    const int inside = pass.walls[0][side].inside - corner.column;
    const int row = min(threadIdx.x, Shape::rows - 1);
    const WallClosure<Real> closure =
        pass.walls[0][side].closure(stage, {0, wrap(corner.row + row, pass.values.height), plane});
    visit_column(inside, [&](int r, Real& cell) { own.column[0][r] = cell; });
    __syncwarp();
    if (threadIdx.x < Shape::rows) {
      const GhostValues<Real> ghosts = closure.ghosts(own.column[0][row]);
#pragma unroll
      for (int distance = 1; distance <= radius; ++distance)
        own.column[distance - 1][row] = ghosts.at(distance);
    }
    __syncwarp();
#pragma unroll
    for (int distance = 1; distance <= radius; ++distance)
      visit_column(inside + outward(side) * distance,
                   [&](int r, Real& cell) { cell = own.column[distance - 1][r]; });
    __syncwarp();
  }

  /// Visits the cells of a column, if this lane holds it.
  template <class Visit>
  __device__ __forceinline__ void visit_column(int column, const Visit& visit) {
#pragma unroll
    for (int i = 0; i < Row::size; ++i) {
      // The empty asm hides from the compiler that `i` equals `column` below. It would otherwise index the
      // rows by `column`, which moves them from registers to local memory.
      int distance = column - i;
      asm volatile("" : "+r"(distance));
      if (distance != 0) continue;
#pragma unroll
      for (int r = 0; r < Shape::rows; ++r) visit(r, rows_[radius + r][i]);
    }
  }

  /// `inside` is the row next to the wall, counted from the first row of padding.
  __device__ __forceinline__ void write_ghost_rows(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                                   Corner corner, int plane, int side, int inside) {
    int stored_column = wrap(corner.column, pass.values.width);
#pragma unroll
    for (int i = 0; i < Row::size; ++i, stored_column = next(stored_column, pass.values.width)) {
      Real value = rows_[0][i];
#pragma unroll
      for (int r = 1; r < height; ++r) value = r == inside ? rows_[r][i] : value;
      const GhostValues<Real> ghosts =
          pass.walls[1][side].closure(stage, {stored_column, 0, plane}).ghosts(value);
#pragma unroll
      for (int distance = 1; distance <= radius; ++distance) {
        const Real ghost = ghosts.at(distance);
#pragma unroll
        for (int r = 0; r < height; ++r)
          rows_[r][i] = r == inside + outward(side) * distance ? ghost : rows_[r][i];
      }
    }
  }

  Row rows_[height];
};

}  // namespace halocline::cuda
