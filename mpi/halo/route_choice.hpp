#pragma once

#include "mpi/halo/transfer.hpp"

namespace halocline {

/// Collective. A transfer by the route of `options`. If that is `automatic`, it takes the route that moves
/// messages of the full capacities the fastest, among those that work here. Each capacity must be exactly one
/// signature, or at least two.
///
/// Throws a SharedError if a route that goes from device to device delivers wrong bytes.
std::unique_ptr<HaloTransfer> open_route(Backend& backend, const Communicator& communicator,
                                         const BytesByPeer& capacities, HaloOptions options);

}  // namespace halocline
