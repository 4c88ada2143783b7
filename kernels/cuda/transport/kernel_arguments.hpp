// Converts a Pass into kernel arguments.
#pragma once

#include "kernels/cuda/queue.hpp"
#include "kernels/cuda/transport/column_grid.cuh"
#include "kernels/cuda/transport/device_pass.cuh"
#include "kernels/transport/pass.hpp"

namespace halocline::cuda {

inline Rectangle rectangle_of(const Pass& pass, const Box& region) {
  const Index3& origin = pass.stored().lower;
  return {static_cast<int>(region.lower[0] - origin[0]), static_cast<int>(region.upper[0] - origin[0]),
          static_cast<int>(region.lower[1] - origin[1]), static_cast<int>(region.upper[1] - origin[1])};
}

/// Cuts a region into columns whose tiles have the extents of `core` along x and y.
inline ColumnGrid column_grid_of(const Queue& queue, const Pass& pass, const Box& region,
                                 const Index3& core) {
  const Rectangle box = rectangle_of(pass, region);
  const int across = box.count_across(core[0]);
  // A piece loads `depth` planes beyond each of its ends, and waits for about two more while it starts.
  const int start_planes = 2 * pass.depth() + 2;
  return {box, across, static_cast<int>(region.lower[2] - pass.stored().lower[2]),
          best_column_cut(across * divide_up(box.height(), core[1]), region.extent(2), queue.multiprocessors,
                          start_planes)};
}

template <class Real>
Planes<Real> planes_of(const Pass& pass) {
  const FieldView& source = pass.source.values;
  return {static_cast<const Real*>(source.data), static_cast<Real*>(pass.target.values.data),
          static_cast<int>(source.pitch), static_cast<int>(source.box.extent(0)),
          static_cast<int>(source.box.extent(1))};
}

template <class Real>
DevicePass<Real> device_pass_of(const Pass& pass) {
  DevicePass<Real> result{};
  result.values = planes_of<Real>(pass);
  result.planes = static_cast<int>(pass.stored().extent(2));
  result.increments = static_cast<const Real*>(pass.source.increments.data);
  result.new_increments = static_cast<Real*>(pass.target.increments.data);
  for (int index = 0; index < coefficient::count; ++index) {
    const FieldView& view = pass.terms.coefficients[index];
    result.coefficients[index] = {static_cast<const Real*>(view.data), static_cast<int>(view.stride(1)),
                                  view.stride(2)};
  }
  if (pass.depth() > 1) result.layer_starts = static_cast<const unsigned*>(pass.terms.layers);
  result.walls = pass.terms.walls;
  result.depth = pass.depth();
  for (int stage = 0; stage < pass.depth(); ++stage) result.stages[stage] = pass.stages[stage].in<Real>();
  return result;
}

}  // namespace halocline::cuda
