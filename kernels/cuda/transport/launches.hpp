// The stencil kernels, each with its own tiling.
//
// The `work_of` functions estimate a launch's cost. Thread blocks run in waves and all take about equally
// long, so the cost is the number of waves times one multiprocessor's work in a wave. Work is counted in cell
// updates, redundant ones included, so the estimate does not depend on the GPU's speed.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cuda/queue.hpp"
#include "kernels/gpu.hpp"
#include "kernels/transport/pass.hpp"
#include "kernels/transport/surface_terms.hpp"

namespace halocline::cuda {

inline constexpr Index impossible_work = std::numeric_limits<Index>::max();

/// The strip kernel takes only a five-point pass of depth max_fused_steps, on one region and without walls.
Index work_of_strips(const Queue& queue, const Pass& pass);
void launch_strips(const Queue& queue, const Pass& pass);

/// The tile kernel takes any 2D pass, on up to this many regions in one launch.
inline constexpr std::size_t most_tiled_regions = 4;
Index work_of_tiles(const Queue& queue, const Pass& pass);
void launch_tiles(const Queue& queue, const Pass& pass);
/// The extents of the largest tile's core, which is the part that its thread block stores.
Index3 tile_core(const Pass& pass);

/// Launches a 3D pass: columns for plain diffusion, stacks for a flow, and otherwise cells. Stacks and cells
/// take one stage.
void launch_volumes(const Queue& queue, const Pass& pass);
/// The extents of a box that one thread block of the 3D kernel advances efficiently.
Index3 volume_core(const Pass& pass);

/// The pair kernel takes two stages of a formula that fuses_in_pairs, and ignores walls.
void launch_pairs(const Queue& queue, const Pass& pass);
/// The part of a region that the pair kernel should take. It leaves out the cells that a wall influences, and
/// those that read around the end of a row which ends in the middle of a chunk. It is empty if the rest is a
/// mere layer, if a plane has 2^31 values, or if the card's shared memory is too small for the coefficients
/// of a tile.
Box part_for_pairs(const Queue& queue, const Pass& pass, const Box& region);

/// The LayerStarts of a medium, for the pair kernel. Empty unless it gains by them.
std::optional<Memory> mark_layer_starts(const Queue& queue, Backend& backend, const RightHandSide& terms);

/// The brick kernel takes any pass. It is the only fused kernel that needs no aligned rows.
void launch_bricks(const Queue& queue, const Pass& pass);

void launch_surface_update(const Queue& queue, const SurfaceUpdate& update);

/// The occupancy of each kernel's version for plain diffusion without walls.
KernelOccupancy strip_occupancy(const Queue& queue, Precision precision);
KernelOccupancy tile_occupancy(const Queue& queue, Precision precision);
KernelOccupancy column_occupancy(const Queue& queue, Precision precision);

}  // namespace halocline::cuda
