// Whether a case has a steady state.
#pragma once

#include "solver/transport/conduction.hpp"

namespace halocline {

/// Whether a source or a flux may bring something to a closed region.
bool has_inputs(const Physics& physics);

/// Whether a solve could change the amount in a closed region. One that starts uniform and gets nothing has
/// no residual, and the solver leaves it alone.
inline bool amounts_may_drift(const Case& setup) {
  return has_inputs(setup.physics) || !setup.initial.constant();
}

/// Collective. Throws a SharedError for bad input if a field can grow without limit, or a closed region gains
/// or loses. Overwrites the solver's fields.
void require_steady_state(Subdomain& subdomain, const Case& setup, Conduction& conduction);

}  // namespace halocline
