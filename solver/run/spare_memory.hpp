#pragma once

#include "kernels/memory.hpp"
#include "mpi/placement.hpp"

namespace halocline {

/// Collective. Whether every rank may take its `bytes` for something that the run could do without.
///
/// The ranks that share a card or a node may together take half of what is free there. They must also leave
/// 256 MiB for each of them, since CUDA, MPI and the reading of inputs take memory during the run.
bool can_spare(const Communicator& communicator, const Placement& placement, MemoryKind kind, double bytes);

}  // namespace halocline
