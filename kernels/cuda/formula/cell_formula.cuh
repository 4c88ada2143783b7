// The kernel that evaluates a generated formula once in each cell of some boxes.
//
// A thread takes a patch of neighbouring cells, and stores nothing until it has evaluated them all. The
// compiler then finds the loads and the fluxes that they share.
#pragma once

#include "kernels/cuda/formula/cell_tiles.hpp"
#include "kernels/cuda/threads.cuh"
#include "kernels/formula/memory_cell.hpp"

namespace halocline::cuda {

/// The integers of a double's bits are in its order if it is positive, and in the opposite one if not.
__device__ __forceinline__ void raise_atomically(double* greatest, double value) {
  if (value >= 0) {
    atomicMax(reinterpret_cast<long long*>(greatest), __double_as_longlong(value));
  } else {
    atomicMin(reinterpret_cast<unsigned long long*>(greatest), math::to_bits(value));
  }
}

template <class Formula, int Rows, int Planes>
__device__ __forceinline__ void evaluate_patch(const formula::Arguments<Formula>& arguments,
                                               const formula::ArrayLayout& layout,
                                               const formula::Offset& first, double* maxima) {
  const auto cell = [&](int number) {
    return formula::MemoryCell<Formula>{arguments, layout, first, {0, number % Rows, number / Rows}};
  };
  typename Formula::Values values[Rows * Planes];
#pragma unroll
  for (int number = 0; number < Rows * Planes; ++number) Formula::evaluate(cell(number), values[number]);
#pragma unroll
  for (int number = 0; number < Rows * Planes; ++number) Formula::store(cell(number), values[number], maxima);
}

/// Takes the cells of a patch that lie within its box, one at a time.
template <class Formula, int Rows, int Planes>
__device__ __forceinline__ void evaluate_part_of_patch(const formula::Arguments<Formula>& arguments,
                                                       const formula::ArrayLayout& layout,
                                                       const formula::Offset& first,
                                                       const formula::Offset& upper, double* maxima) {
#pragma unroll 1
  for (int number = 0; number < Rows * Planes; ++number) {
    const formula::Offset cell{first[0], first[1] + number % Rows, first[2] + number / Rows};
    if (cell[1] < upper[1] && cell[2] < upper[2])
      evaluate_patch<Formula, 1, 1>(arguments, layout, cell, maxima);
  }
}

/// With maxima, there are fewer thread blocks than tiles, so that few atomic operations are needed.
template <class Formula, int Rows, int Planes>
__device__ __forceinline__ void evaluate_cells(const CellTiles& tiles,
                                               const formula::Arguments<Formula>& arguments,
                                               double* greatest) {
  double maxima[Formula::maximum_count + 1];
  for (double& maximum : maxima) maximum = -math::infinity();
  await_previous_kernel();
  int tile = blockIdx.x;
  do {
    const CellTiles::Entry& box = tiles.entry_of(tile);
    const formula::Offset first = CellTiles::first_cell(box, tile, threadIdx.x, {1, Rows, Planes});
    if (first[0] >= box.upper[0]) continue;
    if (first[1] + Rows <= box.upper[1] && first[2] + Planes <= box.upper[2]) {
      evaluate_patch<Formula, Rows, Planes>(arguments, tiles.layout, first, maxima);
    } else if constexpr (Rows * Planes > 1) {
      evaluate_part_of_patch<Formula, Rows, Planes>(arguments, tiles.layout, first, box.upper, maxima);
    }
  } while (Formula::maximum_count > 0 && (tile += gridDim.x) < tiles.tile_count);

#pragma unroll
  for (int number = 0; number < Formula::maximum_count; ++number) {
    maxima[number] = formula::raised_to(-math::infinity(), maxima[number]);
    for (int lanes = warp_size / 2; lanes > 0; lanes /= 2)
      maxima[number] = formula::raised_to(maxima[number], __shfl_xor_sync(whole_warp, maxima[number], lanes));
    if (threadIdx.x % warp_size == 0) raise_atomically(greatest + number, maxima[number]);
  }
}

}  // namespace halocline::cuda
