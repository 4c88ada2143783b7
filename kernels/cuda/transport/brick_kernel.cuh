// The fused kernel for thin boxes, for any formula in 2D or 3D.
//
// A thread block takes a brick of any shape through all the stages in its shared memory. Its threads number
// the brick's cells consecutively, so they are all busy however short the rows are. Bricks overlap, and each
// stores only its core.
#pragma once

#include "kernels/cuda/transport/cell_gather.cuh"

namespace halocline::cuda {

inline constexpr int brick_threads = 256;

/// The copies of a brick in shared memory: its values after even and after odd stages, and its increments.
constexpr int brick_copies(UpdateKind kind) { return kind.multistage ? 3 : 2; }

/// A box in the coordinates of the stored box, which it may overhang on a periodic axis.
struct Brick {
  Position lower, upper;

  constexpr Position extents() const {
    return {upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]};
  }

  /// Shares the cells out among the threads of a thread block, which call `visit(cell)` for theirs.
  template <int Dimensions, class Visit>
  __device__ __forceinline__ void visit_cells(const Visit& visit) const {
    const unsigned width = upper[0] - lower[0];
    const unsigned height = upper[1] - lower[1];
    const unsigned count = width * height * (upper[2] - lower[2]);
    for (unsigned number = threadIdx.x; number < count; number += brick_threads) {
      const unsigned row = number / width;
      const unsigned plane = Dimensions == 3 ? row / height : 0;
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
  Position growth;  ///< The margin that each stage needs. It is zero where a core spans the stored box.

  /// As Pass::reach, for the core at `place` among the bricks.
  __device__ __forceinline__ Brick reach(const Position& place, int stages_to_come) const {
    Brick brick;
#pragma unroll
    for (int axis = 0; axis < axis_count; ++axis) {
      const int first = region.lower[axis] + place[axis] * core[axis];
      const int margin = stages_to_come * growth[axis];
      brick.lower[axis] = max(first - margin, limits.lower[axis]);
      brick.upper[axis] = min(min(first + core[axis], region.upper[axis]) + margin, limits.upper[axis]);
    }
    return brick;
  }
};

template <class Real, class Update>
__global__ void __launch_bounds__(brick_threads)
    advance_bricks(const __grid_constant__ DevicePass<Real> pass, const __grid_constant__ BrickGrid grid,
                   Update update) {
  constexpr UpdateKind kind = Update::kind;
  extern __shared__ int4 brick_memory[];
  const int number = blockIdx.x;
  const Position place{number % grid.counts[0], number / grid.counts[0] % grid.counts[1],
                       number / grid.counts[0] / grid.counts[1]};
  const Brick held = grid.reach(place, pass.depth);
  const BoxLayout<int> layout{held.extents(), held.extents()[0]};
  const BoxLayout<Index> stored = stored_layout(pass, pass.values.pitch);
  const auto in_brick = [&](const Position& cell) {
    return Position{cell[0] - held.lower[0], cell[1] - held.lower[1], cell[2] - held.lower[2]};
  };
  const int volume = layout.extents[0] * layout.extents[1] * layout.extents[2];
  Real* const values = reinterpret_cast<Real*>(brick_memory);
  Real* const increments = values + 2 * volume;

  await_previous_kernel();
  held.visit_cells<kind.dimensions>([&](const Position& cell) {
    const Index from = stored.offset(stored.wrapped(cell));
    const int to = layout.offset(in_brick(cell));
    values[to] = pass.values.source[from];
    if (kind.multistage) increments[to] = pass.increments != nullptr ? pass.increments[from] : 0;
  });
  for (int stage = 0; stage < pass.depth; ++stage) {
    const int to_come = pass.depth - 1 - stage;
    __syncthreads();
    grid.reach(place, to_come).visit_cells<kind.dimensions>([&](const Position& cell) {
      const ValueSource<Real, int> source{values + stage % 2 * volume, layout, in_brick(cell)};
      const int offset = layout.offset(source.cell);
      Real increment = kind.multistage ? increments[offset] : 0;
      const Real value = update(gather_cell<Update>(pass, pass.stages[stage], stored.wrapped(cell), source),
                                pass.stages[stage], increment);
      if (to_come == 0) return store_cell(pass, stored.offset(cell), value, increment);
      values[(stage + 1) % 2 * volume + offset] = value;
      if (kind.multistage) increments[offset] = increment;
    });
  }
}

}  // namespace halocline::cuda
