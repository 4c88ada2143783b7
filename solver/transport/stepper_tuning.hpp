#pragma once

#include "solver/transport/round_shape.hpp"
#include "solver/transport/stepper.hpp"

namespace halocline {

/// Collective. A stepper whose depth and overlap suit the device and the route. It may time a few passes and
/// rounds, for which the pool's fields must be free.
Stepper make_tuned_stepper(const Subdomain& subdomain, FieldPool& pool, const RightHandSide& terms,
                           const RoundShape& shape, const ComputeSettings& settings);

}  // namespace halocline
