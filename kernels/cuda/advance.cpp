// Chooses the kernels for a pass.
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launches.hpp"

namespace halocline::cuda {
namespace {

void advance_by_tiles(const Queue& queue, const Pass& pass) {
  for (std::size_t first = 0; first < pass.regions.size(); first += most_tiled_regions)
    launch_tiles(queue, pass.over(pass.regions.subspan(first, std::min(most_tiled_regions, pass.regions.size() - first))));
}

/// Gives strips what lies beyond one row of tiles along the walls, if that is less work. Says whether it did.
bool advance_with_strips(const Queue& queue, const Pass& pass) {
  if (!pass.terms.kind.five_point() || pass.regions.size() > 1 || pass.depth() < max_fused_steps) return false;
  // Tiles start on aligned columns, which can cost one at an upper wall three of its own.
  const Box open = pass.away_from_walls(pass.regions.front(), shifted(tile_core(pass), 0, -4));
  if (open.empty()) return false;
  const Pass strips = pass.over({&open, 1});
  const std::vector<Box> rest = subtract(pass.regions.front(), open);
  const Index saved = work_of_tiles(queue, pass) - (rest.empty() ? 0 : work_of_tiles(queue, pass.over(rest)));
  if (work_of_strips(queue, strips) >= saved) return false;
  launch_strips(queue, strips);
  advance_by_tiles(queue, pass.over(rest));
  return true;
}

}  // namespace

void advance(const Queue& queue, const Pass& pass) {
  if (pass.terms.kind.dimensions == 3) return launch_volumes(queue, pass);
  if (!advance_with_strips(queue, pass)) advance_by_tiles(queue, pass);
}

Index3 rim_widths(const Pass& pass) { return pass.terms.kind.dimensions == 3 ? volume_core(pass) : tile_core(pass); }

}  // namespace halocline::cuda

std::vector<halocline::KernelOccupancy> halocline::solver_occupancy() {
  const cuda::Queue queue;
  std::vector<KernelOccupancy> list;
  for (const auto occupancy : {cuda::strip_occupancy, cuda::tile_occupancy, cuda::column_occupancy}) {
    for (const Precision precision : {Precision::float64, Precision::float32})
      list.emplace_back(occupancy(queue, precision)).name += ", " + std::string(name_of(precision));
  }
  return list;
}
