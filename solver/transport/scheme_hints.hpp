#pragma once

#include "solver/transport/transport_plan.hpp"

namespace halocline {

/// What `check` says of schemes that would be much quicker than the case's.
std::vector<std::string> scheme_hints(const TransportPlan& plan);

}  // namespace halocline
