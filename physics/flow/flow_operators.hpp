// The equations of a flow's solves, for the elliptic solver. The case and its bodies must outlive them.
// `bodies` is null if it has none.
#pragma once

#include "physics/materials/material_shapes.hpp"
#include "solver/elliptic/elliptic_operator.hpp"

namespace halocline {

/// False with bodies, if a wall is open only in part, or if some cells are extremely flat.
bool has_separable_pressure(const Case& setup);

/// Minus the divergence of the gradient, for a potential that is zero at the open faces.
EllipticOperator pressure_operator(const Case& setup, const MaterialShapes* bodies);

/// The same without bodies, and with each wall that has an open part open all over. Empty if some cells are
/// extremely flat.
std::optional<SeparableTerms> pressure_terms_if_open(const Case& setup);

/// Minus the viscous terms, for a change of one component that is zero wherever walls or bodies give it. The
/// capacity is the volume that a face stands for.
EllipticOperator viscous_operator(const Case& setup, const MaterialShapes* bodies, int axis);

}  // namespace halocline
