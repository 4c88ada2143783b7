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

template <bool Walls, class Real>
void launch_columns(const Queue& queue, const Pass& pass, const Box& region, const SevenPoint<Real>& update) {
  using Shape = ColumnShape<Real, Walls>;
  const int warps = column_warps<Shape>(queue);
  ColumnGrid grid{};
  grid.box = rectangle_of(pass, region);
  grid.first_plane = region.lower[2] - pass.stored().lower[2];
  grid.across = grid.box.count_across(Shape::core_width(pass.depth()));
  const int up = divide_up(grid.box.height(), Shape::core_height(pass.depth(), warps));
  // A piece loads `depth` planes beyond each of its ends, and waits for about two more while it starts.
  grid.cut = best_column_cut(grid.across * up, region.extent(2), queue.multiprocessors, 2 * pass.depth() + 2);
  Launcher<advance_columns<Real, Walls>>::on(queue).launch(queue, grid.cut.pieces(), dim3(warp_size, warps),
                                                           warps * column_bytes_per_warp<Shape>,
                                                           device_pass_of<Real>(pass), grid, update);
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
