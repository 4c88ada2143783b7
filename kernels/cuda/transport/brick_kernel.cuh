// The fused kernel for thin boxes, for any formula in 2D or 3D.
//
// A thread block takes a brick of any shape through all the stages in its shared memory. Its threads number
// the brick's cells consecutively, so they are all busy however short the rows are. Bricks overlap, and each
// stores only its core.
#pragma once

#include "kernels/cuda/transport/cell_gather.cuh"
#include "kernels/cuda/transport/layer_starts.cuh"

namespace halocline::cuda {

inline constexpr int brick_threads = 256;

/// The copies of a brick in shared memory: its values after even and after odd stages, and its increments.
constexpr int brick_copies(UpdateKind kind) { return kind.multistage ? 3 : 2; }

/// Divides by a multiplication. That is exact while the dividend times the divisor is below 2^31.
class SmallDivisor {
 public:
  __device__ explicit SmallDivisor(unsigned divisor) : reciprocal_((1U << 31) / divisor + 1) {}
  __device__ unsigned quotient_of(unsigned dividend) const { return __umulhi(2 * dividend, reciprocal_); }

 private:
  unsigned reciprocal_;
};

/// A box in the coordinates of the stored box, which it may overhang on a periodic axis.
struct Brick {
  Position lower, upper;

  constexpr Position extents() const {
    return {upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]};
  }

  /// The part of `limits` that is at most `margin` cells from this brick.
  __device__ __forceinline__ Brick grown(const Position& margin, const Brick& limits) const {
    Brick brick;
#pragma unroll
    for (int axis = 0; axis < axis_count; ++axis) {
      brick.lower[axis] = max(lower[axis] - margin[axis], limits.lower[axis]);
      brick.upper[axis] = min(upper[axis] + margin[axis], limits.upper[axis]);
    }
    return brick;
  }

  /// Shares the cells out among the threads of a thread block, which call `visit(cell)` for theirs.
  template <int Dimensions, class Visit>
  __device__ __forceinline__ void visit_cells(const Visit& visit) const {
    const unsigned width = upper[0] - lower[0];
    const unsigned height = upper[1] - lower[1];
    const unsigned count = width * height * (upper[2] - lower[2]);
    const SmallDivisor by_width(width), by_height(height);
    for (unsigned number = threadIdx.x; number < count; number += brick_threads) {
      const unsigned row = by_width.quotient_of(number);
      const unsigned plane = Dimensions == 3 ? by_height.quotient_of(row) : 0;
      visit(Position{lower[0] + static_cast<int>(number - row * width),
                     lower[1] + static_cast<int>(row - plane * height), lower[2] + static_cast<int>(plane)});
    }
  }
};

/// A region, cut into the cores of bricks. They are numbered along x, then y, then z.
struct BrickGrid {
  Brick region;
  Brick limits;     ///< No brick reaches beyond these, which stop at the walls.
  Position core;    ///< The extents of a whole core.
  Position counts;  ///< Of the bricks along each axis.
  Position margin;  ///< What all the stages need. It is zero where a core spans the stored box.

  constexpr int count() const { return counts[0] * counts[1] * counts[2]; }

  __device__ __forceinline__ Brick core_of(unsigned number) const {
    Brick brick;
#pragma unroll
    for (int axis = 0; axis < axis_count; ++axis) {
      const unsigned place = axis + 1 < axis_count ? number % counts[axis] : number;
      brick.lower[axis] = region.lower[axis] + static_cast<int>(place) * core[axis];
      brick.upper[axis] = min(brick.lower[axis] + core[axis], region.upper[axis]);
      number /= counts[axis];
    }
    return brick;
  }
};

/// The regions of one launch, which blockIdx.y numbers. Six are the walls or the rim of a block.
struct BrickList {
  static constexpr int most_grids = 6;
  BrickGrid grids[most_grids];
};

/// The minimum of thread blocks per multiprocessor, for __launch_bounds__. Left to itself, the compiler gives
/// the formulas without coefficients slightly too many registers for four, and a 3D medium for three. Zero
/// leaves the choice to it.
constexpr int least_resident_bricks(UpdateKind kind) {
  if (kind.varying && kind.fuses_in_pairs()) return 3;
  return kind.varying || kind.flows ? 0 : 4;
}

template <class Real, class Update>
__global__ void __launch_bounds__(brick_threads, least_resident_bricks(Update::kind))
    advance_bricks(const __grid_constant__ DevicePass<Real> pass, const __grid_constant__ BrickList list,
                   Update update) {
  constexpr UpdateKind kind = Update::kind;
  extern __shared__ int4 brick_memory[];
  const BrickGrid& grid = list.grids[blockIdx.y];
  const Brick core = grid.core_of(blockIdx.x);
  const Brick held = core.grown(grid.margin, grid.limits);
  const BoxLayout<int> layout{held.extents(), held.extents()[0]};
  const BoxLayout<Index> stored = stored_layout(pass);
  const auto in_brick = [&](const Position& cell) {
    return Position{cell[0] - held.lower[0], cell[1] - held.lower[1], cell[2] - held.lower[2]};
  };
  const int volume = layout.extents[0] * layout.extents[1] * layout.extents[2];
  Real* const values = reinterpret_cast<Real*>(brick_memory);
  Real* const increments = values + 2 * volume;

  await_previous_kernel();
  if (static_cast<int>(blockIdx.x) >= grid.count()) return;
  const bool knows_layers = kind.varying && kind.fuses_in_pairs() && pass.layer_starts != nullptr;
  bool changes = false;
  held.visit_cells<kind.dimensions>([&](const Position& cell) {
    const Position at = stored.wrapped(cell);
    if (knows_layers && cell[2] > held.lower[2]) changes |= starts_a_layer(pass, at[0], at[1], at[2]);
    const Index from = stored.offset(at);
    const int to = layout.offset(in_brick(cell));
    values[to] = pass.values.source[from];
    if (kind.multistage) increments[to] = pass.increments != nullptr ? pass.increments[from] : 0;
  });
  // A brick within one layer reads the medium of a single plane, which the cache then holds.
  const bool is_one_layer = knows_layers && !__syncthreads_or(changes);
  const int lowest_plane = stored.wrapped(held.lower)[2];
  for (int stage = 0; stage < pass.depth; ++stage) {
    const int to_come = pass.depth - 1 - stage;
    const int margin = to_come * kind.radius();
    __syncthreads();
    core.grown({margin, margin, margin}, held).visit_cells<kind.dimensions>([&](const Position& cell) {
      const ValueSource<Real, int> source{values + stage % 2 * volume, layout, in_brick(cell)};
      const int offset = layout.offset(source.cell);
      Real increment = kind.multistage ? increments[offset] : 0;
      const Position at = stored.wrapped(cell);
      const int medium_plane = is_one_layer ? lowest_plane : at[2];
      const Real value = update(gather_cell<Update>(pass, pass.stages[stage], at, medium_plane, source),
                                pass.stages[stage], increment);
      if (to_come == 0) return store_cell(pass, stored.offset(cell), value, increment);
      values[(stage + 1) % 2 * volume + offset] = value;
      if (kind.multistage) increments[offset] = increment;
    });
  }
}

}  // namespace halocline::cuda
