#pragma once

#include "io/console.hpp"
#include "io/output/history_spare.hpp"
#include "solver/run/milestone.hpp"
#include "solver/run/model_fields.hpp"
#include "solver/run/plan.hpp"

namespace halocline {

/// Collective. Works out the history of `run` in a folder that has no spare copy of it. `run` and the result
/// are on the root. It overwrites the model's state, and writes nothing.
///
/// A short run is computed again. For a long one, the rows of history.csv are used if they agree with the
/// fields on the disk, and those fields give further rows. A warning names the rows that are still missing.
HistoryText recover_history(const Communicator& communicator, const Plan& plan, Model& model,
                            const ModelFields& fields, const RunSoFar& run, Console& console);

}  // namespace halocline
