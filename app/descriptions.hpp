// The lines that commands share about a case, its plan and its place.
#pragma once

#include <string>

#include "io/console.hpp"
#include "mpi/placement.hpp"
#include "solver/plan.hpp"

namespace halocline {

std::string describe_grid(const Case& setup);
std::string describe_time(const Case& setup, const Plan& plan);
std::string describe_blocks(const Case& setup, const HaloLayout& layout, int depth);
std::string describe_output(const Case& setup, const Plan& plan);
std::string describe_backend(const Placement& placement, BackendChoice choice);

/// Warns of a placement that the user is unlikely to want.
void warn_about_placement(Console& console, const Placement& placement);

/// Collective. Places the ranks for a command that has no case.
Placement place_ranks(const Communicator& world, BackendChoice choice);

}  // namespace halocline
