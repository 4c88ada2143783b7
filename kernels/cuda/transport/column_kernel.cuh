// The fused kernel for plain diffusion in 3D.
//
// A thread block takes one x-y tile and marches it along z, one plane at a time, with the last two planes of
// each time level in registers. For each plane z that it loads, it stores plane z - depth, advanced by
// `depth` steps. The load of the next plane overlaps with this work.
#pragma once

#include "kernels/cuda/transport/column_grid.cuh"
#include "kernels/cuda/transport/padded_rows.cuh"
#include "kernels/transport/finite_volume.hpp"

namespace halocline::cuda {

template <class Real>
using SevenPoint = FiniteVolume<Real, 3, false, false, false>;

template <class Real, bool Walls>
using ColumnShape = TileShape<Real, 1, Walls ? 5 : 6, 8, 1>;

inline constexpr int column_levels = SevenPoint<double>::kind.deepest_pass();

template <class Real, bool Walls>
class ColumnLevel {
  using Shape = ColumnShape<Real, Walls>;
  using Values = typename Shape::Values;

 public:
  /// Takes the plane above `plane`, and returns `plane` advanced by one step.
  __device__ __forceinline__ Values push(const DevicePass<Real>& pass, const SevenPoint<Real>& update,
                                         const StageOf<Real>& stage, Corner corner, int plane,
                                         const Values& incoming, Edges<Shape>* edges, int parity) {
    PaddedRows<Shape> padded(centre_, edges, parity);
    edges[threadIdx.y].publish(incoming, parity ^ 1);
    Values above = incoming;
    if constexpr (Walls) {
      padded.write_ghosts(pass, stage, corner, wrap(plane, pass.planes), edges[threadIdx.y]);
      if (plane == pass.walls[2][lower_side].inside) below_ = ghosts(pass, stage, corner, lower_side);
      if (plane == pass.walls[2][upper_side].inside) above = ghosts(pass, stage, corner, upper_side);
    }
    Values result;
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r) {
      auto cells = padded.cells(r);
#pragma unroll
      for (int i = 0; i < Shape::Row::size; ++i) {
        Real unused = 0;
        cells[i].lines[2] = {below_.rows[r][i], cells[i].lines[0][1], above.rows[r][i]};
        result.rows[r][i] = update(cells[i], stage, unused);
      }
    }
    below_ = centre_;
    centre_ = incoming;
    return result;
  }

 private:
  __device__ __forceinline__ Values ghosts(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                           Corner corner, int side) const {
    Values result;
    int row = wrap(corner.row, pass.values.height);
    const int first_column = wrap(corner.column, pass.values.width);
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r, row = next(row, pass.values.height)) {
      int column = first_column;
#pragma unroll
      for (int i = 0; i < Shape::Row::size; ++i, column = next(column, pass.values.width)) {
        result.rows[r][i] =
            pass.walls[2][side].closure(stage, {column, row, 0}).ghosts(centre_.rows[r][i]).ghost;
      }
    }
    return result;
  }

  Values below_{};
  Values centre_{};
};

/// blockDim.x is one warp, and threadIdx.y numbers the warps. Shared memory holds one Edges for each warp on
/// each time level.
template <class Real, bool Walls>
__global__ void __launch_bounds__(warp_size* ColumnShape<Real, Walls>::most_warps, 1)
    advance_columns(const __grid_constant__ DevicePass<Real> pass, ColumnGrid grid, SevenPoint<Real> update) {
  using Shape = ColumnShape<Real, Walls>;
  extern __shared__ int4 column_memory[];
  auto* const edges = reinterpret_cast<Edges<Shape>*>(column_memory);

  const auto [core, corner, first, end] = grid.share<Shape>(pass.depth);
  const Planes<Real>& planes = pass.values;
  const Index plane_size = Index{planes.pitch} * planes.height;

  await_previous_kernel();
  ColumnLevel<Real, Walls> levels[column_levels];
  typename Shape::Values coming;
  int coming_plane = wrap(first - pass.depth, pass.planes);
  coming.load(planes.source + coming_plane * plane_size, planes.pitch, planes, corner);
  for (int z = first - pass.depth; z < end + pass.depth; ++z) {
    typename Shape::Values plane = coming;
    coming_plane = next(coming_plane, pass.planes);
    coming.load(planes.source + coming_plane * plane_size, planes.pitch, planes, corner);
    __syncthreads();
#pragma unroll
    for (int level = 0; level < column_levels; ++level) {
      if (level >= pass.depth) continue;
      plane = levels[level].push(pass, update, pass.stages[level], corner, z - 1 - level, plane,
                                 edges + level * blockDim.y, z & 1);
    }
    if (z - pass.depth >= first)
      plane.store(planes.target + (z - pass.depth) * plane_size, planes.pitch, corner, core);
  }
}

}  // namespace halocline::cuda
