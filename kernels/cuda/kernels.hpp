// The kernels behind the CUDA back end's operations.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/queue.hpp"

namespace halocline::cuda {

void advance(const Queue& queue, const Pass& pass);

Index3 rim_widths(const Pass& pass);

void combine(const Queue& queue, const FieldView& target, const Combination& formula, const FieldView& first,
             const FieldView& second, const Box& box);
void copy(const Queue& queue, std::span<const BoxCopy> copies);

/// The staging memory that a reduction needs for its blocks' results.
inline constexpr std::size_t reduction_scratch_bytes = 1 << 16;

Survey survey(const Queue& queue, void* scratch, const FieldView& field, const Box& box, const Index3& cells);
FixedPointSum sum(const Queue& queue, void* scratch, const FieldView& field, const Box& box, double bound);

}  // namespace halocline::cuda
