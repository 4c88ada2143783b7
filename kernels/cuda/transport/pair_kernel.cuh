// The fused 3D kernel for a varying medium or a multistage scheme: a pair of stages, away from walls.
//
// As in the column kernel, a thread block marches an x-y tile along z. For each plane z that it loads, it
// takes plane z - 1 through the first stage and plane z - 2 through the second, and stores that.
#pragma once

#include "kernels/cuda/transport/column_grid.cuh"
#include "kernels/cuda/transport/layered_medium.cuh"

namespace halocline::cuda {

/// As many warps as the registers allow without spilling. `Streams` says that the medium is a StreamedMedium.
template <class Real, class Update, bool Streams>
using PairShape =
    TileShape<Real, 1, 2, !Update::kind.varying || (Streams && !Update::kind.multistage) ? 16 : 12, 1>;

/// One warp's rows of a column, in both stages. What the formula does not use takes no registers.
template <class Shape, class Update, class Medium>
class WarpPair {
  using Real = typename Shape::Real;
  using Values = typename Shape::Values;

 public:
  /// Starts to load plane `z`. Shared memory holds one Edges for each warp in each stage, and then the rings.
  __device__ __forceinline__ WarpPair(const DevicePass<Real>& pass, const LanePlace<Shape>& place,
                                      const CoefficientRings& rings, char* shared_memory, int z)
      : pass_(pass),
        place_(place),
        medium_(pass, place, rings, shared_memory),
        edges_(reinterpret_cast<Edges<Shape>*>(shared_memory)),
        coming_plane_(wrap(z, pass.planes)) {
    load(coming_values_, pass.values.source);
  }

  /// How many of the coming planes, up to `most`, are not near a change of the medium.
  __device__ __forceinline__ int unchanged_planes(int most) {
    if constexpr (Medium::has_layers) most = min(most, medium_.unchanged_planes(coming_plane_));
    return most;
  }

  /// Takes plane `z`, which has been loading, and starts on the next. The results are those of plane z - 2.
  template <bool IsNearAChange>
  __device__ __forceinline__ void advance(const Update& update, int z) {
    const int plane = coming_plane_;
    values_ = coming_values_;
    if constexpr (IsNearAChange) medium_.change_for_first_stage(plane);
    Values first_increments = coming_increments_;
    if (Update::kind.multistage && pass_.increments != nullptr) load(coming_increments_, pass_.increments);
    coming_plane_ = next(plane, pass_.planes);
    load(coming_values_, pass_.values.source);
    medium_.await();
    __syncthreads();
    medium_.fetch(plane);
    // Where the values are all that is loaded, a single plane on its way is too little to keep the memory
    // busy.
    if (!Update::kind.multistage && !Medium::streams)
      place_.prefetch(pass_.values.source +
                      start_of(min(coming_plane_ + prefetch_distance, pass_.planes - 1)));
    increments_ = waiting_increments_;
    take_stage(update, 0, z & 1, first_increments);
    if constexpr (IsNearAChange) medium_.change_for_second_stage(plane);
    take_stage(update, 1, z & 1, increments_);
    waiting_increments_ = first_increments;
  }

  __device__ __forceinline__ void store(int plane, Corner corner, const Rectangle& core) {
    const std::size_t start = start_of(plane);
    if (!Update::kind.multistage || pass_.values.target != nullptr)
      values_.store(pass_.values.target + start, pass_.values.pitch, corner, core);
    if (Update::kind.multistage && pass_.new_increments != nullptr)
      increments_.store(pass_.new_increments + start, pass_.values.pitch, corner, core);
  }

  /// No copy may still be writing to shared memory when the thread block ends.
  __device__ void finish() const { await_async_copies(); }

 private:
  static constexpr int prefetch_distance = 2;  ///< In planes. Both 1 and 4 are slower on an H100.

  __device__ std::size_t start_of(unsigned plane) const {
    return plane * std::size_t{static_cast<unsigned>(pass_.values.pitch * pass_.values.height)};
  }

  __device__ __forceinline__ void load(Values& target, const Real* field) const {
    place_.load(target, field + start_of(coming_plane_));
  }

  /// Takes `values_` as the plane above the stage's centre, and replaces it with that centre advanced.
  __device__ __forceinline__ void take_stage(const Update& update, int stage, int parity,
                                             Values& increments) {
    Edges<Shape>* const edges = edges_ + stage * blockDim.y;
    const PaddedRows<Shape> padded(centre_[stage], edges, parity);
    const Values above = values_;
    edges[threadIdx.y].publish(above, parity ^ 1);
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r) {
      auto cells = padded.cells(r);
      medium_.add_to(cells, stage, r);
#pragma unroll
      for (int i = 0; i < Shape::Row::size; ++i) {
        cells[i].lines[2] = {below_[stage].rows[r][i], centre_[stage].rows[r][i], above.rows[r][i]};
        values_.rows[r][i] = update(cells[i], pass_.stages[stage], increments.rows[r][i]);
      }
    }
    below_[stage] = centre_[stage];
    centre_[stage] = above;
  }

  const DevicePass<Real>& pass_;
  const LanePlace<Shape>& place_;
  Medium medium_;
  Edges<Shape>* edges_;
  int coming_plane_;
  Values coming_values_, coming_increments_{};
  Values below_[pair_depth]{}, centre_[pair_depth]{};  ///< The last two planes that each stage has taken in.
  Values waiting_increments_{};  ///< From the first stage, for the second when it reaches their plane.
  Values values_, increments_;
};

/// blockDim.x is one warp, and threadIdx.y numbers the warps.
template <class Shape, class Update, class Medium>
__global__ void __launch_bounds__(warp_size* Shape::most_warps, 1)
    advance_pairs(const __grid_constant__ DevicePass<typename Shape::Real> pass, ColumnGrid grid,
                  const __grid_constant__ CoefficientRings rings, Update update) {
  extern __shared__ int4 pair_memory[];
  const auto [core, corner, first, end] = grid.share<Shape>(pair_depth);
  const LanePlace<Shape> place(pass.values, corner);

  await_previous_kernel();
  WarpPair<Shape, Update, Medium> rows(pass, place, rings, reinterpret_cast<char*>(pair_memory),
                                       first - pair_depth);
  // Planes without a change have a loop of their own. Where coefficients may be loaded, the compiler waits
  // for the coming values too early.
  for (int z = first - pair_depth; z < end + pair_depth;) {
    const int unchanged = rows.unchanged_planes(end + pair_depth - z);
    if (Medium::has_layers && unchanged <= 0) {
      rows.template advance<Medium::has_layers>(update, z);
      if (z - pair_depth >= first) rows.store(z - pair_depth, corner, core);
      ++z;
    }
    for (const int end_of_run = z + unchanged; z < end_of_run; ++z) {
      rows.template advance<false>(update, z);
      if (z - pair_depth >= first) rows.store(z - pair_depth, corner, core);
    }
  }
  rows.finish();
}

}  // namespace halocline::cuda
