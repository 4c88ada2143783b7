// Checks of a run against its machine and its field, made before anything is written.
#pragma once

#include <optional>
#include <string>

#include "mpi/placement.hpp"
#include "solver/plan.hpp"

namespace halocline {

/// Collective. Refuses a grid whose blocks do not fit the cards, or the nodes, that their ranks share.
void require_memory(const Communicator& communicator, const Placement& placement, const Case& setup,
                    const Plan& plan);

/// A warning if the field's longest waves change by so little in a step that rounding may freeze them.
std::optional<std::string> stagnation_warning(const Case& setup, const Plan& plan, const Survey& initial);

}  // namespace halocline
