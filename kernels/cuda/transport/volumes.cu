#include "core/tiling.hpp"
#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/transport/column_kernel.cuh"
#include "kernels/cuda/transport/kernel_arguments.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/cuda/transport/stack_kernel.cuh"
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

template <bool Walls, class Real>
void launch_columns(const Queue& queue, const Pass& pass, const Box& region, const SevenPoint<Real>& update) {
  using Shape = ColumnShape<Real, Walls>;
  const int warps = column_warps<Shape>(queue);
  const ColumnGrid grid = column_grid_of(
      queue, pass, region, {Shape::core_width(pass.depth()), Shape::core_height(pass.depth(), warps)});
  Launcher<advance_columns<Real, Walls>>::on(queue).launch(queue, grid.cut.pieces(), dim3(warp_size, warps),
                                                           warps * column_bytes_per_warp<Shape>,
                                                           device_pass_of<Real>(pass), grid, update);
}

/// Calls `launch` with a box and its thread blocks, each of which takes a `block` of cells. That may take
/// several calls, since CUDA limits the thread blocks of a launch along y and z.
template <class Launch>
void cover_with_blocks(const Pass& pass, const Box& region, const Index3& block, const Launch& launch) {
  constexpr Index most_blocks = 65535;
  for (const Box& part :
       cut_into_tiles(region, {region.extent(0), most_blocks * block[1], most_blocks * block[2]})) {
    CellBox box{};
    Index3 blocks{};
    for (int axis = 0; axis < axis_count; ++axis) {
      box.lower[axis] = part.lower[axis] - pass.stored().lower[axis];
      box.upper[axis] = part.upper[axis] - pass.stored().lower[axis];
      blocks[axis] = divide_up(part.extent(axis), block[axis]);
    }
    launch(box, dim3(blocks[0], blocks[1], blocks[2]));
  }
}

template <class Real, class Update>
void launch_cells(const Queue& queue, const Pass& pass, const Box& region, const Update& update) {
  cover_with_blocks(pass, region, cell_block, [&](const CellBox& box, dim3 blocks) {
    Launcher<advance_cells<Real, Update>>::on(queue).launch(queue, blocks,
                                                            dim3(cell_block[0], cell_block[1], cell_block[2]),
                                                            0, device_pass_of<Real>(pass), box, update);
  });
}

/// A tall stack spreads its start over more cells, but a small region needs low ones to fill the device.
template <class Real, bool HoldsMedium, class Update>
void launch_stacks(const Queue& queue, const Pass& pass, const Box& region, const Update& update) {
  constexpr int rows = stack_threads / warp_size;
  const Index wanted_threads = Index{16} * stack_threads * queue.multiprocessors;
  const auto planes = static_cast<int>(std::clamp<Index>(region.volume() / wanted_threads, 2, 32));
  cover_with_blocks(pass, region, {warp_size, rows, planes}, [&](const CellBox& box, dim3 blocks) {
    Launcher<advance_stacks<Real, Update, HoldsMedium>>::on(queue).launch(
        queue, blocks, dim3(warp_size, rows), 0, device_pass_of<Real>(pass), box, planes, update);
  });
}

template <class Real, class Update>
void launch_region(const Queue& queue, const Pass& pass, const Box& region, const Update& update) {
  if constexpr (Update::kind.flows) {
    if constexpr (Update::kind.varying) {
      if (pass.terms.medium_varies_along_z()) return launch_stacks<Real, false>(queue, pass, region, update);
    }
    launch_stacks<Real, true>(queue, pass, region, update);
  } else if constexpr (!Update::kind.plain_diffusion()) {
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
