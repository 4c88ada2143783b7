#pragma once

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

}  // namespace halocline
