#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/transport/kernel_arguments.hpp"
#include "kernels/cuda/transport/launches.hpp"
#include "kernels/cuda/transport/rim_joining.hpp"
#include "kernels/cuda/transport/tile_kernel.cuh"
#include "kernels/transport/formula_choice.hpp"

namespace halocline::cuda {
namespace {

/// From the first box to the end of the second's image.
Rectangle span_of(const TiledBoxes& boxes) {
  const auto& [first, second, period] = boxes;
  return {first.left, std::max(first.right, second.right + period.column), first.bottom,
          std::max(first.top, second.top + period.row)};
}

static_assert(most_tiled_regions == TileList::most_boxes);

template <class Real, class Update, bool Walls>
class TileLaunch {
  using Shape = ShapeOf<Real, Update>;
  using Kernel = Launcher<advance_tiles<Real, Update, Walls>>;

  /// Loading and storing a tile takes about as long as this many stages, and does not overlap with them.
  static constexpr int transfer_stages = 6;
  /// A multiprocessor has four warp schedulers, so rounding the warps up to a multiple of four costs no time.
  static constexpr int warp_granule = 4;

  struct Tiling {
    TileList list{};
    int warps = 0;
    Index work = impossible_work;
  };

 public:
  TileLaunch(const Pass& pass, const Update& update) : pass_(pass), update_(update) {}

  Index3 core() const {
    return {Shape::core_width(pass_.depth()), Shape::core_height(pass_.depth(), Shape::most_warps), 1};
  }

  /// The kernel with walls takes about 1.5 times as long for every tile, even one that touches no wall.
  Index work(const Queue& queue) const { return best_tiling(queue).work * (Walls ? 3 : 2) / 2; }

  void start(const Queue& queue) const {
    const Tiling tiling = best_tiling(queue);
    unsigned shared_bytes = tiling.warps * sizeof(Edges<Shape>);
    // With programmatic dependent launch, this kernel starts while the previous one still runs. An idle
    // multiprocessor could then get two thread blocks, and a busy one none. Requesting more than half of the
    // shared memory limits each multiprocessor to one.
    if (tiling.list.tiles <= queue.multiprocessors)
      shared_bytes = std::max<unsigned>(shared_bytes, queue.shared_bytes_per_block * 9 / 16);
    Kernel::on(queue).launch(queue, tiling.list.tiles, dim3(warp_size, tiling.warps), shared_bytes,
                             device_pass_of<Real>(pass_), tiling.list, update_);
  }

  static KernelOccupancy occupancy(const Queue& queue) {
    return Kernel::on(queue).occupancy("2D tiles", Shape::most_warps * warp_size,
                                       Shape::most_warps * sizeof(Edges<Shape>));
  }

 private:
  Tiling best_tiling(const Queue& queue) const {
    Tiling best;
    for (int warps = warp_granule; warps <= Shape::most_warps; warps += warp_granule) {
      if (Shape::core_height(pass_.depth(), warps) <= 0) continue;
      const TileList list = list_tiles(warps);
      const Index work = divide_up(list.tiles, queue.multiprocessors) * warps * Shape::rows * Shape::width *
                         (pass_.depth() + transfer_stages);
      // Small thread blocks share a multiprocessor, so one computes while another loads or stores. The
      // estimate ignores this, so a larger thread block is chosen only if it saves an eighth of the work.
      if (work <= best.work - best.work / 8) best = {list, warps, work};
    }
    return best;
  }

  TileList list_tiles(int warps) const {
    TileList list{};
    for (const JoinedRegions& regions : join_rims(pass_, core())) {
      const TiledBoxes boxes{rectangle_of(pass_, regions.first),
                             regions.second.empty() ? Rectangle{} : rectangle_of(pass_, regions.second),
                             {static_cast<int>(regions.period[0]), static_cast<int>(regions.period[1])}};
      const Rectangle box = span_of(boxes);
      const int across = box.count_across(Shape::core_width(pass_.depth()));
      list.entries[list.count++] = {boxes, list.tiles, across};
      list.tiles += across * divide_up(box.height(), Shape::core_height(pass_.depth(), warps));
    }
    return list;
  }

  const Pass& pass_;
  Update update_;
};

template <class Function>
void with_tile_launch(const Pass& pass, const Function& function) {
  with_real_type(pass.source.values.precision, [&](auto real) {
    using Real = decltype(real);
    with_update<Real, 2>(pass, [&](auto update) {
      using Update = decltype(update);
      if (pass.has_walls()) return function(TileLaunch<Real, Update, true>(pass, update));
      function(TileLaunch<Real, Update, false>(pass, update));
    });
  });
}

}  // namespace

Index work_of_tiles(const Queue& queue, const Pass& pass) {
  Index work = 0;
  with_tile_launch(pass, [&](const auto& launch) { work = launch.work(queue); });
  return work;
}

void launch_tiles(const Queue& queue, const Pass& pass) {
  with_tile_launch(pass, [&](const auto& launch) { launch.start(queue); });
}

Index3 tile_core(const Pass& pass) {
  Index3 core{};
  with_tile_launch(pass, [&](const auto& launch) { core = launch.core(); });
  return core;
}

KernelOccupancy tile_occupancy(const Queue& queue, Precision precision) {
  return with_real_type(precision, [&](auto real) {
    return TileLaunch<decltype(real), DiffusionStencil<decltype(real), 0>, false>::occupancy(queue);
  });
}

}  // namespace halocline::cuda
