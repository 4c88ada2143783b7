#pragma once

#include <cstddef>
#include <span>

#include "mpi/communicator.hpp"

namespace halocline {

/// Sends `sent` to one rank while it fills `received` from another. Each is less than 2 GiB. An empty one is
/// no message, and needs no call on the other rank.
void send_and_receive(const Communicator& communicator, std::span<const std::byte> sent, int destination,
                      std::span<std::byte> received, int source);

}  // namespace halocline
