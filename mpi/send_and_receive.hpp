#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "mpi/communicator.hpp"

namespace halocline {

/// Sends `sent` to one rank while it fills `received` from another. Each is less than 2 GiB. An empty one is
/// no message, and needs no call on the other rank.
void send_and_receive(const Communicator& communicator, std::span<const std::byte> sent, int destination,
                      std::span<std::byte> received, int source);

using MessagesByRank = std::map<int, std::vector<std::byte>>;

/// Sends a message to each of some ranks, and receives one of any length from each of `sources`. Each is less
/// than 2 GiB.
MessagesByRank trade_messages(const Communicator& communicator, const MessagesByRank& sent,
                              const std::set<int>& sources);

}  // namespace halocline
