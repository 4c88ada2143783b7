#pragma once

#include "io/console.hpp"
#include "solver/block.hpp"
#include "solver/plan.hpp"

namespace halocline {

/// Where a run begins.
struct StartingPoint {
  Clock clock;
  RestartState state;
  bool already_done = false;
};

/// Collective. Loads the initial field, and returns the start of a new run.
StartingPoint start_afresh(Block& block, const Plan& plan);

/// Collective. Loads the newest good checkpoint in the case's folder over the initial field, which
/// `fresh` describes. Damaged files are set aside with a warning; with no good one, the run starts afresh.
StartingPoint resume(Block& block, const Plan& plan, const StartingPoint& fresh, Console& console);

}  // namespace halocline
