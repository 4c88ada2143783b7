#pragma once

#include "solver/block.hpp"
#include "solver/plan.hpp"

namespace halocline {

/// The steps from `step` to the next at which a run is tested for a steady state. These are the same in
/// every run, and grow rarer so that the tests cost little.
Index steps_to_steady_test(Scheme scheme, Index step);
bool is_steady_test_step(Scheme scheme, Index step);

/// Collective. A generous estimate of the time in which the slowest disturbance fades: by conduction across
/// the domain and out through its walls, or else by being carried out, or by decay if that is quicker.
double relaxation_time(const Block& block, const Plan& plan, double time);

/// Collective. Whether the change still to come is below the case's `until_steady` times the scale of the
/// solution, and the walls stay as they are until the end.
bool is_steady(Block& block, const Plan& plan, const Range& range, double time);

}  // namespace halocline
