#pragma once

#include "mpi/halo/transfer.hpp"

namespace halocline {

/// Collective. The route of `options`. If that is `automatic`, the one that moves messages of these lengths
/// the fastest, among those that work here.
HaloRoute choose_route(Backend& backend, const Communicator& communicator, const BytesByPeer& lengths,
                       HaloOptions options);

}  // namespace halocline
