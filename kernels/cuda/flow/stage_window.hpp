// The copy in shared memory of all that a tile reads in a stage of the momentum equation. Only nvcc compiles
// this.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/cuda/async_copies.cuh"
#include "kernels/cuda/threads.cuh"
#include "kernels/flow/momentum.hpp"

namespace halocline::cuda {

/// A warp takes each row of a tile. One more takes its rim: the faces beyond its last row and its last
/// column.
struct StageTile {
  static constexpr int width = warp_size;
  static constexpr int height = 15;
  static constexpr int threads = width * (height + 1);
};

/// A column of cells along z, counted from the first of a tile.
struct TilePlace {
  int x;
  int y;
};

/// A thread's view of the window, which has a ring of planes for each field. Planes count from the stage's
/// first.
///
/// It also has the small tables, since a load from global memory would wait behind the copies of the next
/// plane. The forces are such tables, so they may vary only along x.
template <class Real>
class StageWindow {
 public:
  using Form = flow::Form<Real, 3, false>;

  /// How many planes arrive while three are read. It takes two in single precision to keep the memory busy.
  static constexpr int planes_ahead = std::is_same_v<Real, float> ? 2 : 1;

  struct Memory;

  __device__ StageWindow(const flow::Momentum& momentum, TilePlace origin, Memory& memory)
      : momentum_(momentum),
        inputs_(momentum.inputs),
        cells_(momentum.cells),
        origin_(origin),
        memory_(memory) {
    choose_chunk();
  }

  /// The tile's extents, which are smaller at the end of the stage's cells.
  __device__ int columns() const { return std::min(cells_.counts[0] - origin_.x, int{StageTile::width}); }
  __device__ int rows() const { return std::min(cells_.counts[1] - origin_.y, int{StageTile::height}); }

  /// Turns a position in the tile, along x or y, into that in the fields.
  __device__ int stored(int axis, int position) const {
    return cells_.layout.image(axis, cells_.first[axis] + (axis == 0 ? origin_.x : origin_.y) + position);
  }

  __device__ void copy_tables() const {
    const int position = thread();
    if (position >= width) return;
    const int x = stored(0, position - chunk_size);
    const int y = stored(1, position - 1);
#pragma unroll
    for (int number = 0; number < metric_count; ++number) {
      memory_.metrics[0][number][position] = *metric_in_fields(0, number, x);
      memory_.metrics[1][number][position] = *metric_in_fields(1, number, y);
    }
    flow::for_each_axis<Form>([&](int axis) {
      memory_.forces[axis][position] = inputs_.forces[axis].at<Form>({x, 0, 0});
    });
  }

  /// Starts the thread's copies of a plane, which must be stored or less than a period away.
  __device__ void fetch(int plane) const {
    const int z = cells_.first[2] + plane;
    const int period = cells_.layout.extents[2];
    const int stored_z = z < 0 ? z + period : z < period ? z : z - period;
    if (thread() >= copying_threads) return fetch_metrics(plane, stored_z);
    const Index offset = stored_z * cells_.layout.stride(2) + copied_from_;
    const auto copy_if = [&](bool condition, const flow::Values& field, Ring& ring) {
      copy_async_if(condition, reinterpret_cast<Chunk<Real>*>(ring + start_of(plane) + copied_to_),
                    field.in<Form>() + offset);
    };
    flow::for_each_axis<Form>([&](int axis) {
      copy_if(true, inputs_.source[axis], memory_.source[axis]);
      copy_if(has_own_start() && copies_start_[axis], inputs_.start[axis], memory_.result[axis]);
    });
    copy_if(true, inputs_.pressures[0], memory_.pressures[0]);
    copy_if(has_two_pressures(), inputs_.pressures[1], memory_.pressures[1]);
  }

  // What the formulas take in place of the fields and the grid.

  __device__ Site site(TilePlace place, int plane) const {
    return {{place.x + chunk_size, place.y + 1, metric_position_of(plane)},
            start_of(plane) + offset_of(place),
            {-1, -width, start_of(plane - 1) - start_of(plane)},
            {1, width, start_of(plane + 1) - start_of(plane)}};
  }

  __device__ flow::Momentum::Inputs inputs() const {
    return {has_own_start() ? results() : components_of(memory_.source),
            components_of(memory_.source),
            {{{memory_.pressures[0]}, {memory_.pressures[has_two_pressures() ? 1 : 0]}}},
            {{{{memory_.forces[0]}}, {{memory_.forces[1]}}, {{memory_.forces[2]}}}}};
  }

  __device__ flow::Components results() const { return components_of(memory_.result); }

  __device__ flow::StaggeredGrid grid() const {
    flow::StaggeredGrid grid;
    flow::for_each_axis<Form>([&](int axis) {
#pragma unroll
      for (int number = 0; number < metric_count; ++number)
        metric_of(grid.axes[axis], number) = {memory_.metrics[axis][number]};
    });
    return grid;
  }

 private:
  /// The window has the tile, its rim and their neighbours, in whole chunks.
  static constexpr int chunk_size = Chunk<Real>::size;
  static constexpr int width = StageTile::width + 2 * chunk_size;
  static constexpr int height = StageTile::height + 3;
  static constexpr int copying_threads = width / chunk_size * height;
  static constexpr int ring_size = 3 + planes_ahead;
  static constexpr int metric_count = 3;
  /// Each plane has the metrics of its own position along z, and of the two beside it.
  static constexpr int metric_positions = 3;
  static_assert(copying_threads + metric_positions <= StageTile::threads - warp_size);

  using Ring = Real[ring_size * width * height];

  __device__ static int thread() { return static_cast<int>(threadIdx.x + threadIdx.y * StageTile::width); }
  __device__ static int slot_of(int plane) { return static_cast<unsigned>(plane + ring_size) % ring_size; }
  __device__ static int start_of(int plane) { return slot_of(plane) * width * height; }
  __device__ static int offset_of(TilePlace place) { return (place.y + 1) * width + place.x + chunk_size; }
  __device__ static int metric_position_of(int plane) { return slot_of(plane) * metric_positions + 1; }
  __device__ static flow::Components components_of(Ring* rings) {
    return {{{rings[0]}, {rings[1]}, {rings[2]}}};
  }

  template <class Metrics>
  __device__ static auto& metric_of(Metrics& metrics, int number) {
    return number == 0 ? metrics.inverse_width : number == 1 ? metrics.inverse_distance : metrics.share_below;
  }

  __device__ const Real* metric_in_fields(int axis, int number, int position) const {
    return metric_of(momentum_.grid.axes[axis], number).template in<Form>() + position;
  }

  __device__ bool has_own_start() const { return inputs_.start[0].data != inputs_.source[0].data; }
  __device__ bool has_two_pressures() const { return inputs_.pressures[0].data != inputs_.pressures[1].data; }

  /// The chunks beside the tile come last. Among the others, they would make a warp's copies straddle
  /// sectors.
  __device__ void choose_chunk() {
    constexpr int chunks_across = StageTile::width / chunk_size;
    const int beside = thread() - chunks_across * height;
    const TilePlace place =
        beside < 0 ? TilePlace{thread() % chunks_across * chunk_size, thread() / chunks_across - 1}
                   : TilePlace{beside % 2 == 0 ? -chunk_size : StageTile::width, beside / 2 - 1};
    const int x = stored(0, place.x);
    copied_from_ = x - x % chunk_size + stored(1, place.y) * static_cast<int>(cells_.layout.pitch);
    copied_to_ = offset_of(place);
    flow::for_each_axis<Form>([&](int axis) {
      copies_start_[axis] = place.x >= 0 && place.x < columns() + (axis == 0 ? 1 : 0) && place.y >= 0 &&
                            place.y < rows() + (axis == 1 ? 1 : 0);
    });
  }

  __device__ void fetch_metrics(int plane, int stored_z) const {
    const int step = thread() - copying_threads - 1;
    if (step > 1) return;
#pragma unroll
    for (int number = 0; number < metric_count; ++number)
      copy_value_async(&memory_.metrics[2][number][metric_position_of(plane) + step],
                       metric_in_fields(2, number, stored_z + step));
  }

  const flow::Momentum& momentum_;
  const flow::Momentum::Inputs& inputs_;
  const Cells& cells_;
  TilePlace origin_;
  Memory& memory_;
  // The offsets of the thread's chunk in a plane of the fields and of the window.
  int copied_from_;
  int copied_to_;
  bool copies_start_[axis_count];  ///< Only the faces that are computed need it.
};

template <class Real>
struct StageWindow<Real>::Memory {
  Chunk<Real> padding;  ///< With it, the tile's rows start on whole sectors, as they do in the fields.
  Ring source[axis_count];
  Ring result[axis_count];  ///< A plane arrives with the start's values, unless those are the source's.
  Ring pressures[2];
  Real metrics[axis_count][metric_count][width];
  Real forces[axis_count][width];
};

}  // namespace halocline::cuda
