#include "kernels/cpu/advance.hpp"

#include <omp.h>

#include <memory>

#include "kernels/cpu/tile_sweeper.hpp"
#include "kernels/cpu/wavefront.hpp"

namespace halocline::cpu {
namespace {

/// Tiles of equal width, cut across until there are some for each thread. A cut costs 2 * steps rows.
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
  const std::vector<Box> tiles = sweeper_tiles(pass);
#pragma omp parallel for schedule(dynamic) if (tiles.size() > 1)
  for (const Box& tile : tiles) of_this_thread<TileSweeper<Real>>().advance(pass, tile, kernel);
}

}  // namespace

/// The wavefront is the faster kernel, and takes what it can: five points, out of the walls' reach.
void advance(const Pass& pass, InstructionSet instructions) {
  std::vector<Box> open;
  std::vector<Box> rest;
  for (const Box& region : pass.regions) {
    const Box away = pass.away_from_walls(region, {pass.depth(), pass.depth(), 0});
    const bool suits =
        pass.terms.kind.five_point() && region.extent(1) > 1 && 4 * away.volume() > 3 * region.volume();
    if (suits) open.push_back(away);
    std::ranges::copy(subtract(region, suits ? away : Box{}), std::back_inserter(rest));
  }
  with_real_type(pass.source.values.precision, [&]<class Real>(Real) {
    if (!open.empty()) advance_by_wavefronts<Real>(pass.over(open), instructions);
    if (!rest.empty()) advance_by_sweeps<Real>(pass.over(rest), instructions);
  });
}

}  // namespace halocline::cpu
