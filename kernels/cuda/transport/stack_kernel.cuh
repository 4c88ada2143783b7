// The 3D kernel for a flow: one stage, with a thread for each stack of cells along z. A thread finds its
// neighbours' offsets once, and keeps the values along z in its registers.
#pragma once

#include "kernels/cuda/transport/cell_kernel.cuh"

namespace halocline::cuda {

inline constexpr int stack_threads = 128;

/// Adds `values` to a pointer in one instruction, where the compiler would take several.
template <class Value>
__device__ __forceinline__ Value* moved(Value* pointer, int values) {
  asm volatile("mad.wide.s32 %0, %1, %2, %0;" : "+l"(pointer) : "r"(values), "n"(sizeof(Value)));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// With `HoldsMedium`, it reads the medium once, so only the flow may vary along z. The number of values in
/// two planes must fit in an int.
template <class Real, class Update, bool HoldsMedium>
class CellStack {
 public:
  __device__ CellStack(const DevicePass<Real>& pass, const Position& first)
      : pass_(pass), position_(first), offset_(stored_layout(pass).offset(first)) {
    column_[radius] = pass.values.source[offset_];
    find_neighbours(lower_side);
    top_plane_ = find_neighbours(upper_side);
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (!uses(index)) continue;
      coefficients_[index] = pass.coefficients[index].at(first[0], first[1], first[2]);
      if (is_held(index)) read_coefficient(index, held_);
    }
  }

  __device__ void advance_up_to(int end, const Update& update) {
#pragma unroll 1
    while (position_[2] < end) {
      Real increment = pass_.increments != nullptr ? pass_.increments[offset_] : 0;
      const Cell cell = gather();
      const Real top = next_top();
      if (position_[2] + 2 < pass_.planes) prefetch_next_cell();
      const Real value = update(with_ghosts(cell), pass_.stages[0], increment);
      store_cell(pass_, offset_, value, increment);
      climb(top);
    }
  }

 private:
  static constexpr int radius = Update::radius;
  using Cell = Neighbourhood<Real, radius>;

  static constexpr bool uses(int index) {
    constexpr UpdateKind kind = Update::kind;
    return kind.uses(index);
  }

  static constexpr bool is_held(int index) { return HoldsMedium && !coefficient::is_flow(index); }

  __device__ int plane_stride() const { return pass_.values.pitch * pass_.values.height; }
  __device__ int plane_pitch(int index) const {
    return static_cast<int>(pass_.coefficients[index].plane_pitch);
  }

  /// Returns the plane of the furthest neighbour along z.
  __device__ int find_neighbours(int side) {
    const BoxLayout<Index> layout = stored_layout(pass_);
    Position other = position_;
#pragma unroll
    for (int distance = 1; distance <= radius; ++distance) {
#pragma unroll
      for (int axis = 0; axis < axis_count; ++axis) other = layout.neighbour(other, axis, side);
      const int step = radius + outward(side) * distance;
      neighbours_[0][step] = other[0] - position_[0];
      neighbours_[1][step] = (other[1] - position_[1]) * layout.pitch;
      column_[step] = pass_.values.source[layout.offset({position_[0], position_[1], other[2]})];
    }
    return other[2];
  }

  __device__ void read_coefficient(int index, Cell& cell) const {
    const auto& array = pass_.coefficients[index];
    const Real* const own = coefficients_[index];
    cell.own[index] = *own;
    if (!coefficient::is_on_faces(index)) return;
    const int axis = coefficient::axis_of(index);
    if (axis == 2) {
      cell.upper[index] = position_[2] + 1 < pass_.planes ? *moved(own, plane_pitch(index))
                                                          : *array.at(position_[0], position_[1], 0);
    } else {
      cell.upper[index] =
          *moved(own, axis == 1 && !array.varies_along_y() ? 0 : neighbours_[axis][radius + 1]);
    }
  }

  __device__ Cell gather() const {
    Cell cell = held_;
    const Real* const own = pass_.values.source + offset_;
#pragma unroll
    for (int step = 0; step <= 2 * radius; ++step) {
      cell.lines[2][step] = column_[step];
#pragma unroll
      for (int axis = 0; axis < 2; ++axis)
        cell.lines[axis][step] = step == radius ? column_[radius] : *moved(own, neighbours_[axis][step]);
    }
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (uses(index) && !is_held(index)) read_coefficient(index, cell);
    }
    return cell;
  }

  __device__ Real next_top() {
    top_plane_ = next(top_plane_, pass_.planes);
    return pass_.values.source[offset_ + Index{top_plane_ - position_[2]} * plane_stride()];
  }

  __device__ void prefetch_next_cell() const {
    if (pass_.increments != nullptr) prefetch(moved(pass_.increments + offset_, plane_stride()));
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (!uses(index) || is_held(index)) continue;
      const bool reads_above = coefficient::is_on_faces(index) && coefficient::axis_of(index) == 2;
      prefetch(moved(coefficients_[index], (reads_above ? 2 : 1) * plane_pitch(index)));
    }
  }

  __device__ bool is_near_wall(int axis) const {
    const auto& walls = pass_.walls[axis];
    return static_cast<unsigned>(position_[axis] - walls[lower_side].inside) < radius ||
           static_cast<unsigned>(walls[upper_side].inside - position_[axis]) < radius;
  }

  __device__ Cell with_ghosts(Cell cell) const {
#pragma unroll
    for (int axis = 0; axis < axis_count; ++axis) {
      cell.faces[axis][lower_side].lower_wall = position_[axis] == pass_.walls[axis][lower_side].inside;
      cell.faces[axis][upper_side].upper_wall = position_[axis] == pass_.walls[axis][upper_side].inside;
      if (!is_near_wall(axis)) continue;
#pragma unroll
      for (int side = 0; side < side_count; ++side)
        put_ghosts(pass_, pass_.stages[0], position_, axis, side, cell.lines[axis]);
    }
    return cell;
  }

  __device__ void climb(Real top) {
    ++position_[2];
    offset_ += plane_stride();
#pragma unroll
    for (int step = 0; step < 2 * radius; ++step) column_[step] = column_[step + 1];
    column_[2 * radius] = top;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (uses(index) && !is_held(index))
        coefficients_[index] = moved(coefficients_[index], plane_pitch(index));
    }
  }

  const DevicePass<Real>& pass_;
  Position position_;
  Index offset_;
  int neighbours_[2][2 * radius + 1];  ///< The offsets of the neighbours along x and y.
  Real column_[2 * radius + 1];
  int top_plane_;  ///< The plane of the column's last value.
  const Real* coefficients_[coefficient::count];
  Cell held_{};
};

/// Each thread takes `planes` cells along z.
template <class Real, class Update, bool HoldsMedium>
__global__ void __launch_bounds__(stack_threads, Update::kind.varying ? 4 : 5)
    advance_stacks(const __grid_constant__ DevicePass<Real> pass, CellBox box, int planes, Update update) {
  const Position position = box.position_of_thread(static_cast<int>(blockIdx.z) * planes);
  await_previous_kernel();
  if (!box.holds(position)) return;
  CellStack<Real, Update, HoldsMedium>(pass, position)
      .advance_up_to(std::min(position[2] + planes, box.upper[2]), update);
}

}  // namespace halocline::cuda
