#include "mpi/halo/route_choice.hpp"

#include <limits>

#include "core/stopwatch.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

/// The best of a few exchanges on the slowest rank. The first also makes MPI's connections.
double seconds_per_exchange(Backend& backend, const Communicator& communicator, HaloTransfer& transfer,
                            const BytesByPeer& lengths) {
  constexpr int trials = 6;
  transfer.divide({lengths});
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

}  // namespace

HaloRoute choose_route(Backend& backend, const Communicator& communicator, const BytesByPeer& lengths,
                       HaloOptions options) {
  if (options.route != HaloRoute::automatic) return options.route;
  std::vector routes{HaloRoute::host, HaloRoute::peer};
  if (!communicator.any(backend.is_gpu() && !mpi_is_cuda_aware())) routes.push_back(HaloRoute::device);

  HaloRoute best = HaloRoute::host;
  double best_seconds = std::numeric_limits<double>::infinity();
  for (const HaloRoute route : routes) {
    options.route = route;
    HaloTransfer transfer(backend, communicator, lengths, options);
    if (transfer.channels().report(lengths).route != route) continue;
    const double seconds = seconds_per_exchange(backend, communicator, transfer, lengths);
    if (seconds >= best_seconds) continue;
    best = route;
    best_seconds = seconds;
  }
  return best;
}

}  // namespace halocline
