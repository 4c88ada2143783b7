#include "mpi/halo/route_choice.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/stopwatch.hpp"
#include "mpi/halo/signature.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

/// Sends messages with a signature at both ends, and says whether all ranks found theirs.
bool delivers(Backend& backend, const Communicator& communicator, HaloTransfer& transfer,
              const BytesByPeer& lengths) {
  const auto ends_of = [](std::size_t length) {
    return std::array{std::size_t{0}, length - signature_bytes};
  };
  transfer.divide({lengths});
  for (const auto& [peer, length] : lengths) {
    for (const std::size_t offset : ends_of(length))
      Signature{communicator.rank(), peer}.write(backend, transfer.outbox(0, peer) + offset);
  }
  transfer.send(0, lengths);
  transfer.receive(0);
  bool is_wrong = false;
  for (const auto& [peer, length] : lengths) {
    for (const std::size_t offset : ends_of(length))
      is_wrong |= !Signature{peer, communicator.rank()}.is_at(backend, transfer.inbox(0, peer) + offset);
  }
  return !communicator.any(is_wrong);
}

/// The best of a few exchanges on the slowest rank.
double seconds_per_exchange(Backend& backend, const Communicator& communicator, HaloTransfer& transfer,
                            const BytesByPeer& lengths) {
  constexpr int trials = 5;
  double least = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < trials; ++trial) {
    const Stopwatch stopwatch;
    transfer.send(0, lengths);
    transfer.receive(0);
    backend.wait();
    least = std::min(least, communicator.max(stopwatch.seconds()));
  }
  return least;
}

HaloRoute fastest_route(Backend& backend, const Communicator& communicator, const BytesByPeer& lengths,
                        HaloOptions options) {
  std::vector routes{HaloRoute::host, HaloRoute::peer};
  if (!communicator.any(backend.is_gpu() && !mpi_is_cuda_aware())) routes.push_back(HaloRoute::device);

  HaloRoute best = HaloRoute::host;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (const HaloRoute route : routes) {
    options.route = route;
    HaloTransfer transfer(backend, communicator, lengths, options);
    if (transfer.channels().report(lengths).route != route ||
        !delivers(backend, communicator, transfer, lengths))
      continue;
    const double seconds = seconds_per_exchange(backend, communicator, transfer, lengths);
    if (seconds >= best_seconds) continue;
    best = route;
    best_seconds = seconds;
  }
  return best;
}

}  // namespace

std::unique_ptr<HaloTransfer> open_route(Backend& backend, const Communicator& communicator,
                                         const BytesByPeer& capacities, HaloOptions options) {
  if (options.route == HaloRoute::automatic)
    options.route = fastest_route(backend, communicator, capacities, options);
  auto transfer = std::make_unique<HaloTransfer>(backend, communicator, capacities, options);
  if (options.route == HaloRoute::host || delivers(backend, communicator, *transfer, capacities))
    return transfer;
  transfer.reset();
  throw SharedError(
      Error(fmt::format("halos arrive with wrong bytes by the {} route; set compute.halo_exchange=host, "
                        "and tell the machine's administrators",
                        name_of(options.route))));
}

}  // namespace halocline
