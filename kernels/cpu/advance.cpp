#include "kernels/cpu/advance.hpp"

#include <omp.h>

#include <memory>

#include "kernels/cpu/wavefront.hpp"

#ifdef __x86_64__
#define HALOCLINE_TARGET(features) [[gnu::target(features)]]
#else
#define HALOCLINE_TARGET(features)
#endif

namespace halocline::cpu {
namespace {

template <class Real, class Stencil>
HALOCLINE_TARGET("avx512f")
void advance_with_avx512(Wavefront<Real>& wavefront, const Pass& pass, const Box& tile, Stencil stencil) {
  wavefront.advance(pass, tile, stencil);
}

template <class Real, class Stencil>
HALOCLINE_TARGET("avx2,fma")
void advance_with_avx2(Wavefront<Real>& wavefront, const Pass& pass, const Box& tile, Stencil stencil) {
  wavefront.advance(pass, tile, stencil);
}

/// Tiles of equal width, cut across until there are some for each thread. A cut costs 2 * steps rows.
std::vector<Box> tiles_of(const Pass& pass, Index max_width) {
  const Index threads = omp_get_max_threads();
  const Index wanted = threads == 1 ? 1 : 8 * threads;
  std::vector<Box> tiles;
  for (const Box& region : pass.regions) {
    const Index across = divide_up(region.extent(0), max_width);
    const Index width = std::min(round_up(divide_up(region.extent(0), across), 16), max_width);
    const Index height =
        std::max(divide_up(region.extent(1), divide_up(wanted, across)), Index{8} * pass.steps);
    for (const Box& tile : cut_into_tiles(region, {width, height, 1})) tiles.push_back(tile);
  }
  return tiles;
}

template <class Real>
Wavefront<Real>& wavefront_of_this_thread() {
  static thread_local const auto wavefront = std::make_unique<Wavefront<Real>>();
  return *wavefront;
}

template <class Real, class Stencil>
void advance_tiles(const Pass& pass, Stencil stencil, InstructionSet instructions) {
  const std::vector<Box> tiles = tiles_of(pass, Wavefront<Real>::max_tile_width);
#pragma omp parallel for schedule(dynamic) if (tiles.size() > 1)
  for (const Box& tile : tiles) {
    Wavefront<Real>& wavefront = wavefront_of_this_thread<Real>();
    if (instructions == InstructionSet::avx512) {
      advance_with_avx512(wavefront, pass, tile, stencil);
    } else if (instructions == InstructionSet::avx2) {
      advance_with_avx2(wavefront, pass, tile, stencil);
    } else {
      wavefront.advance(pass, tile, stencil);
    }
  }
}

}  // namespace

std::vector<InstructionSet> available_instruction_sets() {
  std::vector sets{InstructionSet::baseline};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("avx512f")) sets.push_back(InstructionSet::avx512);
#endif
  return sets;
}

std::string_view name_of(InstructionSet instructions) {
  constexpr std::array names{"baseline instructions", "AVX2", "AVX-512"};
  return names.at(static_cast<std::size_t>(instructions));
}

void advance(const Pass& pass, InstructionSet instructions) {
  with_real_type(pass.source.precision, [&]<class Real>(Real) {
    with_diffusion_stencil<Real>(pass.numbers,
                                 [&](auto stencil) { advance_tiles<Real>(pass, stencil, instructions); });
  });
}

}  // namespace halocline::cpu
