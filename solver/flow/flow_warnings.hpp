// What a user is told of a flow that may be wrong.
#pragma once

#include "solver/flow/flow_state.hpp"
#include "solver/transport/warnings.hpp"

namespace halocline {

/// For a flow of this greatest speed, if even its boundary layers would be thinner than half a cell along
/// every axis.
Warning coarse_grid_warning(const Case& setup, double speed);

/// For the step that a case gives. Viscosity steadies implicit steps at any Courant number, if it is strong
/// enough.
Warning courant_warning(const Case& setup, double courant, double speed);

/// Collective. For Model::blow_up, from the last state that was finite.
std::string describe_blow_up(const Case& setup, Subdomain& subdomain, const FlowState& last, double dt);

}  // namespace halocline
