// Chooses a kernel and its tiling for each pass, and launches it.
//
// Blocks run in waves and all take about as long, so a launch costs its waves times one block's work.
// Work is counted in cell updates, redundant ones included, which holds on any card.
#include <limits>

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/strip_kernel.cuh"
#include "kernels/cuda/tile_kernel.cuh"

namespace halocline::cuda {
namespace {

constexpr Index impossible = std::numeric_limits<Index>::max();

int count_across(const Rectangle& box, int core_width) {
  return divide_up(box.right - box.aligned_left(), core_width);
}

template <class Real, class Stencil>
class StripLaunch {
  using Shape = StripShape<Real>;
  using Kernel = Launcher<advance_strips<Shape, Stencil>>;

 public:
  StripLaunch(const Queue& queue, const Pass& pass) : box_(Rectangle::of(pass.regions.front(), pass.source)) {
    static const int resident = Kernel::on(queue).resident_blocks(Shape::threads, Shape::shared_bytes);
    if (resident == 0 || pass.steps != Shape::steps || pass.regions.size() > 1) return;
    strips_ = count_across(box_, Shape::core_width);
    const Index slots = Index{queue.multiprocessors} * resident;
    // The best number of bands is one that just fills some number of waves.
    for (int waves = 1; waves <= 8; ++waves) {
      const Index rows = divide_up(box_.height(), std::max<Index>(waves * slots / strips_, 1));
      const Index blocks = strips_ * divide_up(box_.height(), rows);
      const Index work = divide_up(blocks, slots) * resident * (rows + Shape::extra_rows) * warp_size *
                         Shape::Row::size * Shape::steps;
      if (work >= work_) continue;
      work_ = work;
      band_rows_ = rows;
    }
  }

  Index work() const { return work_; }

  void start(const Queue& queue, const Planes<Real>& planes, const Stencil& stencil) const {
    Kernel::on(queue).launch(queue, dim3(strips_, divide_up(box_.height(), band_rows_)), Shape::threads,
                             Shape::shared_bytes, planes, box_, band_rows_, stencil);
  }

 private:
  Rectangle box_;
  int strips_ = 0;
  int band_rows_ = 0;
  Index work_ = impossible;
};

template <class Real, class Stencil>
class TileLaunch {
  using Shape = TileShape<Real>;
  using Kernel = Launcher<advance_tiles<Real, Stencil>>;

  /// Loading and storing a tile takes about as long as this many steps, and is not hidden.
  static constexpr int transfer_steps = 6;
  /// A multiprocessor has four schedulers, so fewer warps than a multiple of four are no quicker.
  static constexpr int warp_granule = 4;

 public:
  TileLaunch(const Queue& queue, const Pass& pass) : steps_(pass.steps) {
    for (int warps = warp_granule; warps <= Shape::most_warps; warps += warp_granule) {
      const TileList list = list_tiles(pass, warps);
      const Index work = divide_up(list.tiles, queue.multiprocessors) * warps * Shape::warp_rows *
                         Shape::width * (steps_ + transfer_steps);
      // Small blocks overlap each other's transfers, so a larger one has to save a clear margin.
      if (work > work_ - work_ / 8) continue;
      work_ = work;
      list_ = list;
      warps_ = warps;
    }
  }

  Index work() const { return work_; }

  void start(const Queue& queue, const Planes<Real>& planes, const Stencil& stencil) const {
    unsigned shared_bytes = warps_ * sizeof(typename Shape::Edges);
    // Blocks placed early would double up on the idle multiprocessors. Claiming all the memory spreads them.
    if (list_.tiles <= queue.multiprocessors)
      shared_bytes = std::max<unsigned>(shared_bytes, queue.shared_bytes_per_block * 9 / 16);
    Kernel::on(queue).launch(queue, list_.tiles, dim3(warp_size, warps_), shared_bytes, planes, list_, steps_,
                             stencil);
  }

 private:
  static TileList list_tiles(const Pass& pass, int warps) {
    TileList list{};
    for (const Box& region : pass.regions) {
      const Rectangle box = Rectangle::of(region, pass.source);
      const int across = count_across(box, Shape::core_width(pass.steps));
      list.entries[list.count++] = {box, list.tiles, across};
      list.tiles += across * divide_up(box.height(), Shape::core_height(pass.steps, warps));
    }
    return list;
  }

  int steps_;
  TileList list_{};
  int warps_ = 0;
  Index work_ = impossible;
};

template <class Real, class Stencil>
void advance_with(const Queue& queue, const Pass& pass, const Stencil& stencil) {
  const auto planes = Planes<Real>::of(pass.source, pass.target);
  const StripLaunch<Real, Stencil> strips(queue, pass);
  const TileLaunch<Real, Stencil> tiles(queue, pass);
  if (strips.work() < tiles.work()) {
    strips.start(queue, planes, stencil);
  } else {
    tiles.start(queue, planes, stencil);
  }
}

template <class Real>
void list_occupancy(const Queue& queue, const std::string& precision, std::vector<KernelOccupancy>& list) {
  using Stencil = DiffusionStencil<Real, 0>;
  using Strip = StripShape<Real>;
  using Tile = TileShape<Real>;
  list.push_back(Launcher<advance_strips<Strip, Stencil>>::on(queue).occupancy(
      "strips, " + precision, Strip::threads, Strip::shared_bytes));
  list.push_back(Launcher<advance_tiles<Real, Stencil>>::on(queue).occupancy(
      "tiles, " + precision, Tile::most_warps * warp_size, Tile::most_warps * sizeof(typename Tile::Edges)));
}

}  // namespace

void advance(const Queue& queue, const Pass& pass) {
  for (std::size_t first = 0; first < pass.regions.size(); first += TileList::most_boxes) {
    Pass part = pass;
    part.regions =
        pass.regions.subspan(first, std::min<std::size_t>(TileList::most_boxes, pass.regions.size() - first));
    with_real_type(pass.source.precision, [&](auto real) {
      using Real = decltype(real);
      with_diffusion_stencil<Real>(pass.numbers,
                                   [&](const auto& stencil) { advance_with<Real>(queue, part, stencil); });
    });
  }
}

Index tile_core_size(int steps) {
  using Shape = TileShape<float>;
  return std::min(Shape::core_width(steps), Shape::core_height(steps, Shape::most_warps)) / 4 * 4;
}

}  // namespace halocline::cuda

std::vector<halocline::KernelOccupancy> halocline::solver_occupancy() {
  const cuda::Queue queue;
  std::vector<KernelOccupancy> list;
  cuda::list_occupancy<double>(queue, "double", list);
  cuda::list_occupancy<float>(queue, "single", list);
  return list;
}
