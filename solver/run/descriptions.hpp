// The lines that several commands print about a case, its plan and the ranks.
#pragma once

#include <optional>
#include <string>

#include "io/console.hpp"
#include "mpi/placement.hpp"
#include "solver/run/plan.hpp"

namespace halocline {

std::string describe_grid(const RunSettings& setup);
/// "step 20, t = 0.5", or "iteration 20".
std::string describe_clock(const Problem& problem, const Clock& clock);

std::string describe_output(const Plan& plan);
std::string describe_backend(const Placement& placement, BackendChoice choice);

/// `route` is what the case asks for in `check`, and what is used in a run. It is empty without halos.
std::string describe_blocks(const RunSettings& setup, const HaloLayout& layout, const RoundSize& round,
                            std::optional<HaloRoute> route);

/// How much an exchange sends, and by which paths. The run must have halos.
std::string describe_halos(const ComputeSettings& compute, const HaloReport& report);

/// Warns of a placement that the user is unlikely to want.
void warn_about_placement(Console& console, const Placement& placement);

}  // namespace halocline
