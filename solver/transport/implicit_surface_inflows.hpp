#pragma once

#include "solver/transport/conduction.hpp"

namespace halocline {

/// Collective. What enters through the voids' surfaces, if the solver takes conduction implicitly. A cell
/// that a surface pins, as pinning_ratio says, gets what its other terms take away.
///
/// `find_flow_rates` gives the part of du/dt that is due to a flow. It is empty without a flow. This may
/// overwrite the solver's fields.
SurfaceInflows implicit_surface_inflows(Subdomain& subdomain, Walls& walls, Conduction& conduction,
                                        const FieldView& u, double time,
                                        const std::function<FieldView()>& find_flow_rates = {});

}  // namespace halocline
