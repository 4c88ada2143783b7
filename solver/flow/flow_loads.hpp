// The forces and torques of the fluid on the walls and the bodies.
#pragma once

#include "solver/flow/flow_solver.hpp"

namespace halocline {

std::vector<std::string> load_columns(const Case& setup);

/// Collective. A value for each column. `forces` are those of the solver's state, and `level` is what
/// FlowSolver::level_for_output has given for their pressure.
std::vector<double> measure_loads(FlowSolver& solver, const FlowSolver::Forces& forces,
                                  const flow::Incline& level, double time, double time_scale);

}  // namespace halocline
