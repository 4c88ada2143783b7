#include "kernels/transport/transport_kernels.hpp"

#include <omp.h>

#include <memory>

#include "core/tiling.hpp"
#include "kernels/cpu/transport/tile_sweeper.hpp"
#include "kernels/cpu/transport/wavefront.hpp"
#include "kernels/transport/formula_choice.hpp"

namespace halocline::cpu {
namespace {

/// Cuts the regions into tiles of equal width, short enough that each thread gets several. They are otherwise
/// as tall as possible, since each tile processes two redundant rows for every step of the pass.
std::vector<Box> wavefront_tiles(const Pass& pass, Index max_width) {
  const Index threads = omp_get_max_threads();
  const Index wanted = threads == 1 ? 1 : 8 * threads;
  std::vector<Box> tiles;
  for (const Box& region : pass.regions) {
    const Index across = divide_up(region.extent(0), max_width);
    const Index width = std::min(round_up(divide_up(region.extent(0), across), 16), max_width);
    const Index height =
        std::max(divide_up(region.extent(1), divide_up(wanted, across)), Index{8} * pass.depth());
    for (const Box& tile : cut_into_tiles(region, {width, height, 1})) tiles.push_back(tile);
  }
  return tiles;
}

template <class Workspace>
Workspace& of_this_thread() {
  static thread_local const auto workspace = std::make_unique<Workspace>();
  return *workspace;
}

template <class Real>
void advance_by_wavefronts(const Pass& pass, InstructionSet instructions) {
  const std::vector<Box> tiles = wavefront_tiles(pass, Wavefront<Real>::max_tile_width);
  with_five_point_stencil<Real>(pass, [&](auto stencil) {
#pragma omp parallel for schedule(dynamic) if (tiles.size() > 1)
    for (const Box& tile : tiles)
      run_with(instructions, of_this_thread<Wavefront<Real>>(), pass, tile, stencil);
  });
}

template <class Real>
void advance_by_sweeps(const Pass& pass, InstructionSet instructions) {
  const RowKernel<Real> kernel = make_row_kernel<Real>(pass, instructions);
  const std::vector<SweptTile> tiles = sweeper_tiles(pass);
#pragma omp parallel for schedule(dynamic) if (tiles.size() > 1)
  for (const SweptTile& tile : tiles) of_this_thread<TileSweeper<Real>>().advance(pass, tile, kernel);
}

class CpuTransportKernels final : public TransportKernels {
 public:
  explicit CpuTransportKernels(InstructionSet instructions) : instructions_(instructions) {}

  /// The wavefront is the faster kernel, but handles only the five-point stencil and no walls. It takes the
  /// part of a region that no wall influences during the pass, if that is most of it and is not thin. Sweeps
  /// take the rest.
  void advance(const Pass& pass) override {
    std::vector<Box> for_wavefronts;
    std::vector<Box> for_sweeps;
    for (const Box& region : pass.regions) {
      const Box inner = pass.away_from_walls(region, {pass.depth(), pass.depth(), 0});
      const bool is_thin = std::min(region.extent(0), region.extent(1)) < least_wavefront_extent;
      const bool suits = pass.terms.kind.five_point() && !is_thin && 4 * inner.volume() > 3 * region.volume();
      if (suits) for_wavefronts.push_back(inner);
      std::ranges::copy(subtract(region, suits ? inner : Box{}), std::back_inserter(for_sweeps));
    }
    with_real_type(pass.source.values.precision, [&]<class Real>(Real) {
      if (!for_wavefronts.empty()) advance_by_wavefronts<Real>(pass.over(for_wavefronts), instructions_);
      if (!for_sweeps.empty()) advance_by_sweeps<Real>(pass.over(for_sweeps), instructions_);
    });
    if (!for_wavefronts.empty()) note_use(TransportKernel::wavefront);
    for (const Box& region : for_sweeps)
      note_use(sweep_axis(pass, region) == 0 ? TransportKernel::sweeps : TransportKernel::turned_sweeps);
  }

  /// No timing is needed: even the deepest pass fits any L2 cache, with a few percent of redundant work. A
  /// pair of stages in 3D adds a tenth, which pays only in a block that is too large for the caches.
  int fastest_depth(const Pass& pass) override {
    const Index cached_cells = std::max(omp_get_max_threads(), 8) * (Index{1} << 17);
    const bool is_cached = pass.regions.front().volume() <= cached_cells;
    return pass.terms.kind.fuses_in_pairs() && is_cached ? 1 : pass.depth();
  }

  void update_surfaces(const SurfaceUpdate& update) override {
    constexpr Index least_threaded_count = 1 << 12;
    with_real_type(update.source.precision, [&]<class Real>(Real) {
#pragma omp parallel for if (update.count >= least_threaded_count)
      for (Index number = 0; number < update.count; ++number) update.apply<Real>(number);
    });
  }

  Index3 rim_widths(const Pass& pass) const override {
    const Index across = Index{pass.terms.kind.dimensions == 2 ? 8 : 4} * pass.depth();
    return {std::max<Index>(across, 64), across, across};
  }

 private:
  /// A wavefront recomputes a margin on all sides, which for a thinner region is most of its work.
  static constexpr Index least_wavefront_extent = 8;

  InstructionSet instructions_;
};

}  // namespace
}  // namespace halocline::cpu

std::unique_ptr<halocline::TransportKernels> halocline::TransportKernels::for_cpu(
    cpu::InstructionSet instructions) {
  return std::make_unique<cpu::CpuTransportKernels>(instructions);
}
