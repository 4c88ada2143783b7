// The 3D kernel for any formula: one stage, with a thread for each cell. Threads read their neighbours from
// global memory and rely on the caches for reuse.
#pragma once

#include "kernels/cuda/transport/device_pass.cuh"

namespace halocline::cuda {

inline constexpr int cell_threads = 256;

using Position = std::array<int, axis_count>;

/// A box, and how its thread blocks are numbered: along x, then y, then z.
struct CellGrid {
  Position lower, upper;
  unsigned across, up;
};

template <class Real>
__device__ __forceinline__ Index offset_of(const DevicePass<Real>& pass, const Position& cell, int pitch) {
  return (Index{cell[2]} * pass.values.height + cell[1]) * pitch + cell[0];
}

/// The next cell up or down an axis, wrapping around the stored box.
template <class Real>
__device__ __forceinline__ Position neighbour(const DevicePass<Real>& pass, Position cell, int axis,
                                              int side) {
  cell[axis] = side == upper_side ? next(cell[axis], pass.extent(axis))
                                  : (cell[axis] == 0 ? pass.extent(axis) : cell[axis]) - 1;
  return cell;
}

template <class Real, std::size_t Length>
__device__ __forceinline__ void gather_line(const DevicePass<Real>& pass, const Position& cell, int axis,
                                            std::array<Real, Length>& line) {
  constexpr int radius = Length / 2;
  const StageOf<Real>& stage = pass.stages[0];
#pragma unroll
  for (int side = 0; side < side_count; ++side) {
    const int direction = outward(side);
    const WallView& wall = pass.walls[axis][side];
    Position other = cell;
#pragma unroll
    for (int distance = 1; distance <= radius; ++distance) {
      other = neighbour(pass, other, axis, side);
      line[radius + direction * distance] = pass.values.source[offset_of(pass, other, pass.values.pitch)];
    }
#pragma unroll
    for (int inside = 0; inside < radius; ++inside) {
      if (cell[axis] + direction * inside != wall.inside) continue;
      const GhostValues<Real> ghosts =
          wall.closure(stage, {cell[0], cell[1], cell[2]}).ghosts(line[radius + direction * inside]);
#pragma unroll
      for (int distance = 1; inside + distance <= radius; ++distance)
        line[radius + direction * (inside + distance)] = ghosts.at(distance);
    }
  }
}

template <class Real, class Update>
__device__ __forceinline__ typename Update::Cell gather_cell(const DevicePass<Real>& pass,
                                                             const Position& position) {
  constexpr UpdateKind kind = Update::kind;
  typename Update::Cell cell{};
#pragma unroll
  for (int index = 0; index < coefficient::count; ++index) {
    if (!kind.uses(index)) continue;
    const auto [data, pitch] = pass.coefficients[index];
    cell.own[index] = data[offset_of(pass, position, pitch)];
    if (coefficient::is_on_faces(index))
      cell.upper[index] =
          data[offset_of(pass, neighbour(pass, position, coefficient::axis_of(index), upper_side), pitch)];
  }
  const Real centre = pass.values.source[offset_of(pass, position, pass.values.pitch)];
#pragma unroll
  for (int axis = 0; axis < axis_count; ++axis) {
    cell.lines[axis][kind.radius()] = centre;
    gather_line(pass, position, axis, cell.lines[axis]);
    cell.faces[axis][lower_side].lower_wall = position[axis] == pass.walls[axis][lower_side].inside;
    cell.faces[axis][upper_side].upper_wall = position[axis] == pass.walls[axis][upper_side].inside;
  }
  return cell;
}

/// The minimum of thread blocks per multiprocessor, for __launch_bounds__. Without it, the largest formula
/// gets slightly too many registers for three thread blocks to fit, which costs a fifth of its speed. Zero
/// leaves the choice to the compiler.
template <class Real>
constexpr int least_resident_blocks(UpdateKind kind) {
  return sizeof(Real) == 8 && kind.flows && kind.varying ? 3 : 0;
}

template <class Real, class Update>
__global__ void __launch_bounds__(cell_threads, least_resident_blocks<Real>(Update::kind))
    advance_cells(const __grid_constant__ DevicePass<Real> pass, CellGrid grid, Update update) {
  const Position position{
      grid.lower[0] + static_cast<int>(blockIdx.x % grid.across * blockDim.x + threadIdx.x),
      grid.lower[1] + static_cast<int>(blockIdx.x / grid.across % grid.up * blockDim.y + threadIdx.y),
      grid.lower[2] + static_cast<int>(blockIdx.x / grid.across / grid.up * blockDim.z + threadIdx.z)};
  await_previous_kernel();
  if (position[0] >= grid.upper[0] || position[1] >= grid.upper[1] || position[2] >= grid.upper[2]) return;
  const Index offset = offset_of(pass, position, pass.values.pitch);
  Real increment = pass.increments != nullptr ? pass.increments[offset] : 0;
  const Real value = update(gather_cell<Real, Update>(pass, position), pass.stages[0], increment);
  if (pass.values.target != nullptr) pass.values.target[offset] = value;
  if (pass.new_increments != nullptr) pass.new_increments[offset] = increment;
}

}  // namespace halocline::cuda
