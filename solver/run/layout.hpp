// How a problem is spread over the ranks, and whether it fits them.
#pragma once

#include "mpi/placement.hpp"
#include "solver/run/problem.hpp"

namespace halocline {

/// The case's decomposition, or the best one. Throws InputError if the ranks do not fit.
HaloLayout make_layout(const Problem& problem, int ranks);

/// Collective. Refuses a grid whose blocks do not fit the cards, or the nodes, that their ranks share.
void require_memory(const Communicator& communicator, const Placement& placement, const Problem& problem,
                    const HaloLayout& layout);

}  // namespace halocline
