#pragma once

#include "io/console.hpp"
#include "solver/run/model_fields.hpp"
#include "solver/run/plan.hpp"

namespace halocline {

/// Where a run begins.
struct StartingPoint {
  Clock clock;
  RestartState state;
};

/// Collective. Gives the model its initial state, and returns the start of a new run.
StartingPoint start_afresh(const Plan& plan, Model& model, const ModelFields& fields);

/// Collective. Loads the newest good checkpoint in the case's folder over the initial state, which `fresh`
/// describes. Damaged files are set aside with a warning, and with no good one the run starts afresh. Returns
/// nothing if the run in the folder is done already.
std::optional<StartingPoint> resume(const Communicator& communicator, const Plan& plan, Model& model,
                                    const ModelFields& fields, const StartingPoint& fresh, Console& console);

}  // namespace halocline
