#pragma once

#include "solver/block.hpp"

namespace halocline {

/// Collective. The field at each of the case's probes, interpolated between the cell centres around
/// it. Beyond a wall those are its ghosts, so a probe on a wall reads the wall's own value.
std::vector<double> read_probes(Block& block, double time);

}  // namespace halocline
