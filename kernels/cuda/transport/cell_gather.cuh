// Reading and writing a cell, for the kernels in which a thread takes one cell at a time.
#pragma once

#include "kernels/cuda/transport/device_pass.cuh"

namespace halocline::cuda {

using Position = std::array<int, axis_count>;

/// The layout of a box's values, in which reads wrap around. `Offset` is wide enough to count them all.
template <class Offset>
struct BoxLayout {
  Position extents;
  int pitch;

  __device__ __forceinline__ Offset offset(const Position& cell) const {
    return (Offset{cell[2]} * extents[1] + cell[1]) * pitch + cell[0];
  }

  __device__ __forceinline__ Position wrapped(const Position& cell) const {
    return {wrap(cell[0], extents[0]), wrap(cell[1], extents[1]), wrap(cell[2], extents[2])};
  }

  /// The next cell up or down an axis.
  __device__ __forceinline__ Position neighbour(Position cell, int axis, int side) const {
    cell[axis] = side == upper_side ? next(cell[axis], extents[axis]) : previous(cell[axis], extents[axis]);
    return cell;
  }
};

template <class Real>
__device__ __forceinline__ BoxLayout<Index> stored_layout(const DevicePass<Real>& pass) {
  return {{pass.extent(0), pass.extent(1), pass.extent(2)}, pass.values.pitch};
}

/// Where a cell and its neighbours are read: from the field itself, or from a copy of a part of it.
template <class Real, class Offset>
struct ValueSource {
  const Real* values;
  BoxLayout<Offset> layout;
  Position cell;
};

/// Replaces the values of a cell's line that lie beyond the wall on one side.
template <class Real, std::size_t Length>
__device__ __forceinline__ void put_ghosts(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                           const Position& cell, int axis, int side,
                                           std::array<Real, Length>& line) {
  constexpr int radius = Length / 2;
  const int direction = outward(side);
  const WallView& wall = pass.walls[axis][side];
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

template <class Real, class Offset, std::size_t Length>
__device__ __forceinline__ void gather_line(const DevicePass<Real>& pass, const StageOf<Real>& stage,
                                            const Position& cell, const ValueSource<Real, Offset>& source,
                                            int axis, std::array<Real, Length>& line) {
  constexpr int radius = Length / 2;
#pragma unroll
  for (int side = 0; side < side_count; ++side) {
    Position other = source.cell;
#pragma unroll
    for (int distance = 1; distance <= radius; ++distance) {
      other = source.layout.neighbour(other, axis, side);
      line[radius + outward(side) * distance] = source.values[source.layout.offset(other)];
    }
    put_ghosts(pass, stage, cell, axis, side, line);
  }
}

/// `position` is the cell's in the stored box, where its walls are found. Its medium is read in
/// `medium_plane`.
template <class Update, class Real, class Offset>
__device__ __forceinline__ Neighbourhood<Real, Update::kind.radius()> gather_cell(
    const DevicePass<Real>& pass, const StageOf<Real>& stage, const Position& position, int medium_plane,
    const ValueSource<Real, Offset>& source) {
  constexpr UpdateKind kind = Update::kind;
  Neighbourhood<Real, kind.radius()> cell{};
#pragma unroll
  for (int index = 0; index < coefficient::count; ++index) {
    if (!kind.uses(index)) continue;
    const auto& array = pass.coefficients[index];
    const Real* const own = coefficient::is_height_factor(index)
                                ? array.at(0, 0, position[2])
                                : array.at(position[0], position[1], medium_plane);
    cell.own[index] = *own;
    if (!coefficient::is_on_faces(index)) continue;
    const int axis = coefficient::axis_of(index);
    const Index stride = axis == 0 ? 1 : axis == 1 ? array.pitch : array.plane_pitch;
    const int place = axis == 2 ? medium_plane : position[axis];
    cell.upper[index] = own[(next(place, pass.extent(axis)) - place) * stride];
  }
  const Real centre = source.values[source.layout.offset(source.cell)];
#pragma unroll
  for (int axis = 0; axis < kind.dimensions; ++axis) {
    cell.lines[axis][kind.radius()] = centre;
    gather_line(pass, stage, position, source, axis, cell.lines[axis]);
    cell.faces[axis][lower_side].lower_wall = position[axis] == pass.walls[axis][lower_side].inside;
    cell.faces[axis][upper_side].upper_wall = position[axis] == pass.walls[axis][upper_side].inside;
  }
  return cell;
}

template <class Real>
__device__ __forceinline__ void store_cell(const DevicePass<Real>& pass, Index offset, Real value,
                                           Real increment) {
  if (pass.values.target != nullptr) pass.values.target[offset] = value;
  if (pass.new_increments != nullptr) pass.new_increments[offset] = increment;
}

}  // namespace halocline::cuda
