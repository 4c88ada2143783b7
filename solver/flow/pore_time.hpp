#pragma once

#include "physics/materials/material_shapes.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Collective. The greatest speed that a unit force would give the fluid among the bodies, if it had no
/// pressure. No creeping motion takes longer than that to fade. Between two plates, it is gap^2 / (8
/// viscosity).
///
/// It is empty if nothing holds the fluid back.
std::optional<double> find_pore_time(const MaterialShapes& bodies, const Subdomain& subdomain);

/// Whether a case needs it.
bool needs_pore_time(const Case& setup);

}  // namespace halocline
