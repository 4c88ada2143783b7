#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/transport/cell_kernel.cuh"
#include "kernels/cuda/transport/column_kernel.cuh"
#include "kernels/cuda/transport/kernel_arguments.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/transport/formula_choice.hpp"

namespace halocline::cuda {
namespace {

constexpr Index3 cell_block{warp_size, 4, 2};
static_assert(product(cell_block) == cell_threads);

template <class Shape>
constexpr unsigned column_bytes_per_warp = column_levels * sizeof(Edges<Shape>);

template <class Shape>
int column_warps(const Queue& queue) {
  return std::min<int>(Shape::most_warps, queue.shared_bytes_per_block / column_bytes_per_warp<Shape>);
}

/// Chooses how many planes along z each thread block takes. Short bands fill the last wave of thread blocks
/// better, but every band also loads halo planes that it does not store.
int best_band(const Queue& queue, Index columns, Index planes, int depth) {
  Index best = planes;
  Index least_work = impossible_work;
  for (Index bands = 1; bands <= std::min<Index>(planes, 2 * queue.multiprocessors); ++bands) {
    const Index band = divide_up(planes, bands);
    const Index work =
        divide_up(columns * divide_up(planes, band), queue.multiprocessors) * (band + 2 * depth + 2);
    if (work >= least_work) continue;
    least_work = work;
    best = band;
  }
  return static_cast<int>(best);
}

template <bool Walls, class Real>
void launch_columns(const Queue& queue, const Pass& pass, const Box& region, const SevenPoint<Real>& update) {
  using Shape = ColumnShape<Real, Walls>;
  const int warps = column_warps<Shape>(queue);
  ColumnGrid grid{};
  grid.box = rectangle_of(pass, region);
  grid.first_plane = region.lower[2] - pass.stored().lower[2];
  grid.end_plane = region.upper[2] - pass.stored().lower[2];
  grid.across = grid.box.count_across(Shape::core_width(pass.depth()));
  grid.up = divide_up(grid.box.height(), Shape::core_height(pass.depth(), warps));
  const Index columns = Index{grid.across} * grid.up;
  grid.band_planes = best_band(queue, columns, region.extent(2), pass.depth());
  Launcher<advance_columns<Real, Walls>>::on(queue).launch(
      queue, columns * divide_up(region.extent(2), grid.band_planes), dim3(warp_size, warps),
      warps * column_bytes_per_warp<Shape>, device_pass_of<Real>(pass), grid, update);
}

template <class Real, class Update>
void launch_cells(const Queue& queue, const Pass& pass, const Box& region, const Update& update) {
  CellGrid grid{};
  Index3 blocks{};
  for (int axis = 0; axis < axis_count; ++axis) {
    grid.lower[axis] = region.lower[axis] - pass.stored().lower[axis];
    grid.upper[axis] = region.upper[axis] - pass.stored().lower[axis];
    blocks[axis] = divide_up(region.extent(axis), cell_block[axis]);
  }
  grid.across = blocks[0];
  grid.up = blocks[1];
  Launcher<advance_cells<Real, Update>>::on(queue).launch(queue, product(blocks),
                                                          dim3(cell_block[0], cell_block[1], cell_block[2]),
                                                          0, device_pass_of<Real>(pass), grid, update);
}

template <class Real, class Update>
void launch_region(const Queue& queue, const Pass& pass, const Box& region, const Update& update) {
  if constexpr (!Update::kind.plain_diffusion()) {
    launch_cells<Real>(queue, pass, region, update);
  } else if (pass.has_walls()) {
    launch_columns<true>(queue, pass, region, update);
  } else {
    launch_columns<false>(queue, pass, region, update);
  }
}

}  // namespace

void launch_volumes(const Queue& queue, const Pass& pass) {
  with_real_type(pass.source.values.precision, [&](auto real) {
    using Real = decltype(real);
    with_update<Real, 3>(pass, [&](const auto& update) {
      for (const Box& region : pass.regions) launch_region<Real>(queue, pass, region, update);
    });
  });
}

Index3 volume_core(const Pass& pass) {
  if (!pass.terms.kind.plain_diffusion()) return cell_block;
  using Shape = ColumnShape<double, true>;
  return {Shape::core_width(pass.depth()), Shape::core_height(pass.depth(), Shape::most_warps),
          8 * pass.depth()};
}

KernelOccupancy column_occupancy(const Queue& queue, Precision precision) {
  return with_real_type(precision, [&](auto real) {
    using Shape = ColumnShape<decltype(real), false>;
    const int warps = column_warps<Shape>(queue);
    return Launcher<advance_columns<decltype(real), false>>::on(queue).occupancy(
        "3D columns", warps * warp_size, warps * column_bytes_per_warp<Shape>);
  });
}

}  // namespace halocline::cuda
