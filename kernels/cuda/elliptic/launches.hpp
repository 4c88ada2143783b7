// The launches of the elliptic kernels, for host code that nvcc does not compile.
#pragma once

#include <functional>
#include <span>

#include "kernels/cuda/cells/tally_memory.hpp"
#include "kernels/cuda/queue.hpp"
#include "kernels/elliptic/elliptic_kernels.hpp"

namespace halocline::cuda {

void launch_operation(const Queue& queue, const elliptic::SingleOperation& operation);
void launch_operation(const Queue& queue, const elliptic::CycleOperation& operation);

Tally measure(const Queue& queue, const elliptic::Measurement& measurement, const Tally& empty,
              const TallyMemory& memory);

/// Returns a function that launches one thread block, which takes all the operations in order.
std::function<void()> prepare_batch(const Queue& queue, std::span<const elliptic::CycleOperation> operations);

/// Returns a function that launches the fused kernel. It is empty if plain operations are faster, or if the
/// device has too little shared memory.
std::function<void()> prepare_fused(const Queue& queue, const elliptic::SeparableSmoothing& task);
std::function<void()> prepare_fused(const Queue& queue, const elliptic::TabledSmoothing& task);
std::function<void()> prepare_fused(const Queue& queue, const elliptic::ObstructedSmoothing& task);

}  // namespace halocline::cuda
