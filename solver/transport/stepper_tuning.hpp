#pragma once

#include "solver/transport/round_shape.hpp"
#include "solver/transport/stepper.hpp"

namespace halocline {

/// Collective. A stepper whose depth and interior suit the device. With `fused_steps: auto` this may time a
/// few passes, for which it borrows two fields.
Stepper make_tuned_stepper(const Subdomain& subdomain, FieldPool& pool, const RightHandSide& terms,
                           const RoundShape& shape, const ComputeSettings& settings);

}  // namespace halocline
