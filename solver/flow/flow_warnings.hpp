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

/// For the estimated error of an implicit step, over the speed. There is none if that is zero. The gap is
/// FlowEquations::narrowest_gap.
Warning lagging_pressure_warning(const Case& setup, double gap, double error, double time);

/// For the step that a case gives, times the greatest FlowEquations::buoyancy_rate.
Warning buoyant_step_warning(const Case& setup, double phase);

/// For an open end at the end of a run. The share is FlowWalls::backflow_share.
Warning backflow_warning(const FlowWall& wall, double share);

/// For a carried field that has had this range. Each step rounds it, and a steady flow repeats the same
/// errors.
Warning drift_warning(const Case& setup, const Range& range, Index steps);

/// Collective. For Model::blow_up, if the automatic step has become too short to advance the time.
std::string describe_vanishing_step(const Case& setup, Subdomain& subdomain, const FlowState& last,
                                    double dt);

/// Collective. For Model::blow_up, from the last state that was finite.
std::string describe_blow_up(const Case& setup, Subdomain& subdomain, const FlowState& last, double dt);

}  // namespace halocline
