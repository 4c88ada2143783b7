#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/transport/brick_kernel.cuh"
#include "kernels/cuda/transport/kernel_arguments.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/transport/formula_choice.hpp"

namespace halocline::cuda {
namespace {

/// Cuts one region of a pass into bricks.
class BrickCut {
 public:
  /// No brick holds more than `most_cells`, with its margins.
  BrickCut(const Pass& pass, const Box& region, Index most_cells)
      : pass_(pass), region_(region), core_(region.extents()) {
    const Index margin = Index{pass.depth()} * pass.terms.kind.radius();
    limits_ = pass.away_from_walls(region.grown({margin, margin, margin}), {});
    // Shortening the longest side keeps the margins a small share of a brick.
    for (Index& side : core_) side = std::min(side, most_cells);
    while (held_cells() > most_cells) {
      Index& longest = *std::max_element(core_.begin(), core_.end());
      longest -= divide_up(longest, 8);
    }
  }

  Index held_cells() const {
    Index cells = 1;
    for (int axis = 0; axis < axis_count; ++axis)
      cells *= std::min(core_[axis] + 2 * pass_.depth() * growth(axis), limits_.extent(axis));
    return cells;
  }

  BrickGrid grid() const {
    BrickGrid grid{brick_of(region_), brick_of(limits_), {}, {}, {}};
    for (int axis = 0; axis < axis_count; ++axis) {
      grid.core[axis] = core_[axis];
      grid.counts[axis] = divide_up(region_.extent(axis), core_[axis]);
      grid.margin[axis] = pass_.depth() * growth(axis);
    }
    return grid;
  }

 private:
  int growth(int axis) const {
    return core_[axis] == pass_.stored().extent(axis) ? 0 : pass_.terms.kind.radius();
  }

  Brick brick_of(const Box& box) const {
    Brick brick{};
    for (int axis = 0; axis < axis_count; ++axis) {
      brick.lower[axis] = box.lower[axis] - pass_.stored().lower[axis];
      brick.upper[axis] = box.upper[axis] - pass_.stored().lower[axis];
    }
    return brick;
  }

  const Pass& pass_;
  Box region_;
  Box limits_;
  Index3 core_;
};

template <class Real, class Update>
void launch_bricks_of(const Queue& queue, const Pass& pass, const Update& update) {
  // Small enough for several bricks to share a multiprocessor, and for the 48 KiB that every card gives a
  // thread block. The smallest brick, one cell with its margins, has at most 33 x 33 cells.
  constexpr Index bytes_per_cell = brick_copies(Update::kind) * sizeof(Real);
  constexpr Index most_cells =
      std::min<Index>((48 << 10) / bytes_per_cell, Update::kind.dimensions == 2 ? 2048 : 3072);
  for (std::span<const Box> regions = pass.regions; !regions.empty();) {
    BrickList list{};
    dim3 blocks(1, std::min<std::size_t>(regions.size(), BrickList::most_grids));
    Index held_cells = 0;
    for (unsigned i = 0; i < blocks.y; ++i) {
      const BrickCut cut(pass, regions[i], most_cells);
      list.grids[i] = cut.grid();
      blocks.x = std::max<unsigned>(blocks.x, list.grids[i].count());
      held_cells = std::max(held_cells, cut.held_cells());
    }
    Launcher<advance_bricks<Real, Update>>::on(queue).launch(
        queue, blocks, brick_threads, held_cells * bytes_per_cell, device_pass_of<Real>(pass), list, update);
    regions = regions.subspan(blocks.y);
  }
}

}  // namespace

void launch_bricks(const Queue& queue, const Pass& pass) {
  with_real_type(pass.source.values.precision, [&](auto real) {
    using Real = decltype(real);
    const auto launch = [&](const auto& update) { launch_bricks_of<Real>(queue, pass, update); };
    if (pass.terms.kind.dimensions == 2) return with_update<Real, 2>(pass, launch);
    with_update<Real, 3>(pass, launch);
  });
}

}  // namespace halocline::cuda
