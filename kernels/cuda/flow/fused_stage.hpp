// A stage of the momentum equation and the divergence of its result, in one pass over memory.
#pragma once

#include "core/box.hpp"
#include "kernels/cuda/queue.hpp"
#include "kernels/flow/flow_kernels.hpp"

namespace halocline::cuda {

/// The part of a stage's cells that the fused kernel can take, counted from the arrays' first cell. It keeps
/// away from walls, and is empty if it would be too small to pay.
Box fusible_cells(const Queue& queue, Precision precision, const flow::Momentum& momentum);

/// For such cells. Their divergence becomes the solver's load.
void launch_fused_stage(const Queue& queue, Precision precision, const flow::Momentum& momentum,
                        const flow::SolverArrays& solver);

}  // namespace halocline::cuda
