// The kernels behind the CUDA back end's operations.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/queue.hpp"

namespace halocline::cuda {

void advance(const Queue& queue, const Pass& pass);

/// The side of the largest square that one tile of a pass stores.
Index tile_core_size(int steps);

void copy(const Queue& queue, std::span<const BoxCopy> copies);

/// The staging memory that a reduction needs for its blocks' results.
inline constexpr std::size_t reduction_scratch_bytes = 1 << 16;

Survey survey(const Queue& queue, void* scratch, const FieldView& field, const Box& box, const Index3& cells);
FixedPointSum sum(const Queue& queue, void* scratch, const FieldView& field, const Box& box, double bound);

}  // namespace halocline::cuda
