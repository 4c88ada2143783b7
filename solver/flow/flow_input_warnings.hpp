#pragma once

#include "physics/flow/flow_boundary.hpp"

namespace halocline {

/// Collective. Warnings about those data of a flow that do nothing, or that the grid cannot see. What changes
/// is looked at in the beginning and at `later_times`.
std::vector<std::string> flow_input_warnings(const Case& setup, const FlowBoundary& boundary,
                                             const std::vector<double>& later_times);

}  // namespace halocline
