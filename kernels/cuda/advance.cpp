// Chooses the kernels for a pass.
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launches.hpp"

namespace halocline::cuda {
namespace {

void advance_by_tiles(const Queue& queue, const Pass& pass) {
  for (std::size_t first = 0; first < pass.regions.size(); first += most_tiled_regions)
    launch_tiles(queue, pass.over(pass.regions.subspan(
                            first, std::min(most_tiled_regions, pass.regions.size() - first))));
}

Index work_of_open_strips(const Queue& queue, const Pass& pass) {
  const bool suits = pass.terms.kind.five_point() && pass.regions.size() == 1 &&
                     pass.depth() == max_fused_steps && !pass.has_walls();
  return suits ? work_of_strips(queue, pass) : impossible_work;
}

void advance_alike(const Queue& queue, const Pass& pass) {
  if (pass.terms.kind.dimensions == 3) return launch_volumes(queue, pass);
  if (pass.regions.size() == 1 && work_of_open_strips(queue, pass) < work_of_tiles(queue, pass))
    return launch_strips(queue, pass);
  advance_by_tiles(queue, pass);
}

bool pays_to_split(const Queue& queue, const Pass& whole, const Pass& open, const Pass& rest) {
  if (whole.terms.kind.dimensions == 3)
    return whole.terms.kind.plain_diffusion() &&
           2 * open.regions.front().volume() > whole.regions.front().volume();
  if (open.regions.front().empty()) return false;
  const Index of_rest = rest.regions.empty() ? 0 : work_of_tiles(queue, rest);
  return std::min(work_of_open_strips(queue, open), work_of_tiles(queue, open)) + of_rest <
         work_of_tiles(queue, whole);
}

}  // namespace

/// Kernels that know of no walls are faster, so a large region leaves only one layer of tiles to the others.
void advance(const Queue& queue, const Pass& pass) {
  if (!pass.has_walls() || pass.regions.size() > 1) return advance_alike(queue, pass);
  RightHandSide without_walls = pass.terms;
  without_walls.walls = {};
  // Tiles start on aligned columns, which can cost one at an upper wall three of its own.
  const Box inner = pass.away_from_walls(pass.regions.front(), shifted(rim_widths(pass), 0, -4));
  const std::vector<Box> outer = subtract(pass.regions.front(), inner);
  const Pass open{without_walls, pass.source, pass.target, {&inner, 1}, pass.stages};
  if (!pays_to_split(queue, pass, open, pass.over(outer))) return advance_alike(queue, pass);
  advance_alike(queue, open);
  advance_alike(queue, pass.over(outer));
}

Index3 rim_widths(const Pass& pass) {
  return pass.terms.kind.dimensions == 3 ? volume_core(pass) : tile_core(pass);
}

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
