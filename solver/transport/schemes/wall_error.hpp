#pragma once

#include "solver/transport/schemes/time_scheme.hpp"

namespace halocline {

/// Collective. An estimate of the error that a long step makes by taking the walls' data as linear in time.
/// The field must lie within `range`.
double error_at_walls(const SchemeParts& parts, const TimeSteps& step, const Range& range);

/// The same for the data at the step's end alone.
double error_at_walls_at_end(const SchemeParts& parts, const TimeSteps& step, const Range& range);

}  // namespace halocline
