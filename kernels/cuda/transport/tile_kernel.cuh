// The fused 2D kernel for any formula, any number of stages, and walls.
//
// A thread block holds a whole tile in registers, with its coefficients, and advances it in place. Tiles
// overlap, and each stores only its core.
#pragma once

#include "kernels/cuda/transport/padded_rows.cuh"

namespace halocline::cuda {

/// The most warps in a thread block. With eight, each thread may use all 255 registers, so a warp holds more
/// rows and its fixed overhead per stage matters less. The five-point stencil has little such overhead, and
/// is faster with twelve.
constexpr int tile_warps(UpdateKind kind) { return kind.five_point() ? 12 : 8; }

/// The rows that each warp holds: as many as fit in its registers. `wide_values` means double precision.
constexpr int warp_rows(UpdateKind kind, bool wide_values) {
  if (kind.flows) return kind.varying ? 5 : 10;
  if (kind.varying) return kind.multistage ? 7 : 8;
  if (kind.multistage) return wide_values ? 9 : 15;
  return 10;
}

/// A lane holds four cells of a row, but only two in double precision if the formula has coefficient arrays.
template <class Real, class Update>
using ShapeOf =
    TileShape<Real, Update::kind.varying || Update::kind.flows ? 1 : 4 / Chunk<Real>::size,
              warp_rows(Update::kind, sizeof(Real) == 8), tile_warps(Update::kind), Update::kind.radius()>;

/// What some tiles cover: JoinedRegions, in the plane's coordinates.
struct TiledBoxes {
  Rectangle first;
  Rectangle second;  ///< Empty if there is only one.
  Corner period;     ///< From the second box to its image beside the first.

  /// Whether the thread with this corner stores into the second box. A lane may also store its neighbour's
  /// cells, so it must be well past the first.
  __device__ bool is_for_second(Corner corner) const {
    return (period.column > 0 && corner.column >= first.right + column_alignment) ||
           (period.row > 0 && corner.row >= first.top);
  }
};

/// The boxes of one launch. Tiles are numbered entry by entry, with x fastest.
struct TileList {
  static constexpr int most_boxes = 4;
  struct Entry {
    TiledBoxes boxes;
    int first_tile, tiles_across;
  };
  Entry entries[most_boxes];
  int count, tiles;
};

/// One warp's rows of a tile. What the formula does not use takes no registers.
template <class Real, class Update, bool Walls>
class WarpTile {
  using Shape = ShapeOf<Real, Update>;
  static_assert(Shape::core_height(Update::kind.deepest_pass(), Shape::most_warps) >=
                Update::kind.deepest_pass() * Shape::radius);
  using Row = typename Shape::Row;

 public:
  __device__ __forceinline__ WarpTile(const DevicePass<Real>& pass, Corner corner)
      : pass_(pass), corner_(corner) {
    constexpr UpdateKind kind = Update::kind;
    values_.load(pass.values.source, pass.values.pitch, pass.values, corner);
    if (kind.multistage && pass.increments != nullptr)
      increments_.load(pass.increments, pass.values.pitch, pass.values, corner);
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      const auto& array = pass.coefficients[index];
      if (kind.uses(index)) coefficients_[index].load(array.data, array.pitch, pass.values, corner);
    }
  }

  __device__ __forceinline__ void advance(const Update& update, const StageOf<Real>& stage,
                                          Edges<Shape>* edges, int parity) {
    edges[threadIdx.y].publish(values_, parity);
    __syncthreads();
    PaddedRows<Shape> padded(values_, edges, parity);
    if constexpr (Walls) padded.write_ghosts(pass_, stage, corner_, 0, edges[threadIdx.y]);
#pragma unroll
    for (int turn = 0; turn < Shape::rows; ++turn) {
      // The order is 1, 2, 0, 3, 4, ... Row 0 needs a row of the warp below, and updating two other rows
      // first hides the latency of that load from shared memory.
      const int r = turn > 2 ? turn : (turn + 1) % 3;
      auto cells = padded.cells(r);
      add_medium(cells, r);
#pragma unroll
      for (int i = 0; i < Row::size; ++i)
        values_.rows[r][i] = update(cells[i], stage, increments_.rows[r][i]);
    }
  }

  __device__ __forceinline__ void store(const TiledBoxes& boxes, const Rectangle& core) {
    static_assert(Shape::rows <= least_joined_gap);
    const bool is_for_second = boxes.is_for_second(corner_);
    const int across = is_for_second ? boxes.period.column : 0;
    const int up = is_for_second ? boxes.period.row : 0;
    const Corner corner{corner_.column - across, corner_.row - up};
    const Rectangle kept =
        (is_for_second ? boxes.second : boxes.first)
            .clip({core.left - across, core.right - across, core.bottom - up, core.top - up});
    if (!Update::kind.multistage || pass_.values.target != nullptr)
      values_.store(pass_.values.target, pass_.values.pitch, corner, kept);
    if (Update::kind.multistage && pass_.new_increments != nullptr)
      increments_.store(pass_.new_increments, pass_.values.pitch, corner, kept);
  }

 private:
  __device__ __forceinline__ void add_medium(typename PaddedRows<Shape>::Cells& cells, int r) const {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      const auto& rows = coefficients_[index].rows;
      if (kind.uses(index)) set_coefficient(cells, index, rows[r], rows[r + 1]);
    }
#pragma unroll
    for (int i = 0; i < Row::size && Walls; ++i) {
      cells[i].faces[0] = {pass_.face(0, corner_.column + i), pass_.face(0, corner_.column + (i + 1))};
      cells[i].faces[1] = {pass_.face(1, corner_.row + r), pass_.face(1, corner_.row + (r + 1))};
    }
  }

  const DevicePass<Real>& pass_;
  Corner corner_;
  typename Shape::Values values_;
  typename Shape::Values increments_{};
  WarpRows<Real, Shape::chunks, Shape::rows + 1> coefficients_[coefficient::count];
};

/// Advances the listed boxes. blockDim.x is one warp, and threadIdx.y numbers the warps. Shared memory holds
/// one Edges for each warp.
template <class Real, class Update, bool Walls>
__global__ void __launch_bounds__(warp_size* ShapeOf<Real, Update>::most_warps, 1)
    advance_tiles(const __grid_constant__ DevicePass<Real> pass, const __grid_constant__ TileList list,
                  Update update) {
  using Shape = ShapeOf<Real, Update>;
  extern __shared__ int4 tile_memory[];

  int entry = list.count - 1;
  while (static_cast<int>(blockIdx.x) < list.entries[entry].first_tile) --entry;
  const TiledBoxes& boxes = list.entries[entry].boxes;
  const int tiles_across = list.entries[entry].tiles_across;
  const int tile = blockIdx.x - list.entries[entry].first_tile;
  const int core_width = Shape::core_width(pass.depth);
  const int core_height = Shape::core_height(pass.depth, blockDim.y);
  const int left = boxes.first.aligned_left() + tile % tiles_across * core_width;
  const int bottom = boxes.first.bottom + tile / tiles_across * core_height;

  await_previous_kernel();
  WarpTile<Real, Update, Walls> rows(pass, Shape::corner(left, bottom, pass.depth));
#pragma unroll(Walls || Update::kind.flows ? 1 : 2)
  for (int stage = 0; stage < pass.depth; ++stage) {
    rows.advance(update, pass.stages[stage], reinterpret_cast<Edges<Shape>*>(tile_memory), stage & 1);
  }
  rows.store(boxes, {left, left + core_width, bottom, bottom + core_height});
}

}  // namespace halocline::cuda
