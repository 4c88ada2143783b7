// Checks of a run against its machine and its field, made before anything is written.
#pragma once

#include <optional>
#include <string>

#include "mpi/placement.hpp"
#include "solver/plan.hpp"

namespace halocline {

/// Collective. Refuses a grid whose blocks do not fit the cards, or the nodes, that their ranks share.
void require_memory(const Communicator& communicator, const Placement& placement, const Case& setup,
                    const HaloLayout& layout);

/// What may spoil a valid case, such as a step so small that rounding freezes the field.
std::vector<std::string> warnings_about(const Case& setup, const Plan& plan,
                                        const std::optional<Survey>& initial);

}  // namespace halocline
