// The stencil kernels, each with its own tiling.
//
// Thread blocks run in waves and all take about as long, so a launch costs its waves times one block's work.
// Work is counted in cell updates, redundant ones included, which holds on any card.
#pragma once

#include <limits>
#include <vector>

#include "kernels/cuda/queue.hpp"
#include "kernels/gpu.hpp"
#include "kernels/transport/pass.hpp"

namespace halocline::cuda {

inline constexpr Index impossible_work = std::numeric_limits<Index>::max();

/// Strips take a five-point pass of the greatest depth, on one region and without walls.
Index work_of_strips(const Queue& queue, const Pass& pass);
void launch_strips(const Queue& queue, const Pass& pass);

/// Tiles take any 2D pass, on up to this many regions.
inline constexpr std::size_t most_tiled_regions = 4;
Index work_of_tiles(const Queue& queue, const Pass& pass);
void launch_tiles(const Queue& queue, const Pass& pass);
Index3 tile_core(const Pass& pass);

/// Columns take a 3D pass of plain diffusion, and cells any other 3D pass.
void launch_volumes(const Queue& queue, const Pass& pass);
Index3 volume_core(const Pass& pass);

/// For plain diffusion.
KernelOccupancy strip_occupancy(const Queue& queue, Precision precision);
KernelOccupancy tile_occupancy(const Queue& queue, Precision precision);
KernelOccupancy column_occupancy(const Queue& queue, Precision precision);

}  // namespace halocline::cuda
