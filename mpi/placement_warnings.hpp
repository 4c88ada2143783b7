#pragma once

#include <string>
#include <vector>

#include "mpi/placement.hpp"

namespace halocline {

/// What the user is unlikely to want about the way that ranks have got their cards.
std::vector<std::string> gpu_warnings(const Placement& placement);

/// The report's fallbacks, with the remedy if hidden cards have kept the peer route from working.
std::vector<std::string> fallback_warnings(const Placement& placement, const HaloReport& report);

}  // namespace halocline
