// The 3D kernel for a flow: one stage, with a thread for each stack of a few cells along z. They share their
// addresses, their values along z and the fluxes between them. A warp that meets a wall takes its cells one
// by one.
#pragma once

#include "kernels/cuda/transport/cell_kernel.cuh"

namespace halocline::cuda {

inline constexpr int stack_planes = 4;

template <class Real, class Update>
class CellStack {
 public:
  __device__ CellStack(const DevicePass<Real>& pass, const Position& first) : pass_(pass), first_(first) {}

  /// Whether no stencil meets a wall, or wraps around along z.
  __device__ bool is_clear() const {
    bool clear = first_[2] >= radius && first_[2] + stack_planes + radius <= pass_.planes;
#pragma unroll
    for (int axis = 0; axis < axis_count; ++axis) {
      const int last = first_[axis] + (axis == 2 ? stack_planes - 1 : 0);
#pragma unroll
      for (int side = 0; side < side_count; ++side) {
        const int inside = pass_.walls[axis][side].inside;
        clear = clear && (inside <= first_[axis] - radius || inside >= last + radius);
      }
    }
    return clear;
  }

  /// The stores come last, so that no load has to wait for one.
  __device__ void advance(const Update& update) const {
    const Index offset = stored_layout(pass_).offset(first_);
    const Index plane_stride = Index{pass_.values.pitch} * pass_.values.height;
    Real values[stack_planes];
    Real increments[stack_planes];
#pragma unroll
    for (int plane = 0; plane < stack_planes; ++plane) {
      Neighbourhood<Real, radius> cell{};
      gather_values(pass_.values.source + offset, plane, plane_stride, cell);
      gather_coefficients(plane, cell);
      increments[plane] = pass_.increments != nullptr ? pass_.increments[offset + plane * plane_stride] : 0;
      values[plane] = update(cell, pass_.stages[0], increments[plane]);
    }
#pragma unroll
    for (int plane = 0; plane < stack_planes; ++plane)
      store_cell(pass_, offset + plane * plane_stride, values[plane], increments[plane]);
  }

 private:
  static constexpr int radius = Update::radius;

  /// The positions from the first cell to one that is `steps` further along x or y, where reads wrap around.
  __device__ int way_to(int axis, int steps) const {
    int position = first_[axis];
#pragma unroll
    for (int step = 0; step < (steps < 0 ? -steps : steps); ++step)
      position = steps < 0 ? previous(position, pass_.extent(axis)) : next(position, pass_.extent(axis));
    return position - first_[axis];
  }

  __device__ void gather_values(const Real* first, int plane, Index plane_stride,
                                Neighbourhood<Real, radius>& cell) const {
    const Real* const own = first + plane * plane_stride;
#pragma unroll
    for (int steps = -radius; steps <= radius; ++steps) {
      cell.lines[0][radius + steps] = own[way_to(0, steps)];
      cell.lines[1][radius + steps] = own[Index{way_to(1, steps)} * pass_.values.pitch];
      cell.lines[2][radius + steps] = first[(plane + steps) * plane_stride];
    }
  }

  __device__ void gather_coefficients(int plane, Neighbourhood<Real, radius>& cell) const {
    constexpr UpdateKind kind = Update::kind;
#pragma unroll
    for (int index = 0; index < coefficient::count; ++index) {
      if (!kind.uses(index)) continue;
      const auto& array = pass_.coefficients[index];
      const Real* const first = array.at(first_[0], first_[1], first_[2]);
      const Real* const own = first + plane * array.plane_pitch;
      cell.own[index] = *own;
      if (!coefficient::is_on_faces(index)) continue;
      const int axis = coefficient::axis_of(index);
      cell.upper[index] = axis == 2 ? first[(plane + 1) * array.plane_pitch]
                                    : own[Index{way_to(axis, 1)} * (axis == 0 ? 1 : array.pitch)];
    }
  }

  const DevicePass<Real>& pass_;
  Position first_;
};

template <class Real, class Update>
__global__ void __launch_bounds__(cell_threads, 2)
    advance_stacks(const __grid_constant__ DevicePass<Real> pass, CellBox box, Update update) {
  Position position = box.position_of_thread(stack_planes);
  await_previous_kernel();
  if (!box.holds(position)) return;
  const CellStack<Real, Update> stack(pass, position);
  if (__all_sync(__activemask(), stack.is_clear() && position[2] + stack_planes <= box.upper[2]))
    return stack.advance(update);
#pragma unroll 1
  for (const int end = std::min(position[2] + stack_planes, box.upper[2]); position[2] < end; ++position[2])
    advance_cell(pass, position, update);
}

}  // namespace halocline::cuda
