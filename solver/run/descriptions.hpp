// The lines that several commands print about a case, its plan and the ranks.
#pragma once

#include <string>

#include "io/console.hpp"
#include "mpi/placement.hpp"
#include "solver/run/plan.hpp"

namespace halocline {

std::string describe_grid(const RunSettings& setup);
std::string describe_blocks(const RunSettings& setup, const HaloLayout& layout, const RoundSize& round);
std::string describe_output(const Plan& plan);
std::string describe_backend(const Placement& placement, BackendChoice choice);

/// Warns of a placement that the user is unlikely to want.
void warn_about_placement(Console& console, const Placement& placement);

}  // namespace halocline
