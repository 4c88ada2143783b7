#include "mpi/bare_exchange.hpp"

#include "mpi/halo/exchange.hpp"
#include "mpi/session.hpp"

namespace halocline {

BareExchange::BareExchange(const Communicator& communicator, std::vector<HaloLink> links, Precision precision,
                           int peer)
    : communicator_(communicator.handle()),
      links_(std::move(links)),
      precision_(precision),
      peer_(peer),
      outgoing_(static_cast<std::size_t>(HaloExchange::bytes(links_, precision))),
      incoming_(outgoing_.size()) {}

void BareExchange::run() {
  std::vector<MPI_Request> requests(2 * links_.size(), MPI_REQUEST_NULL);
  for (const bool sending : {false, true}) {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < links_.size(); ++i) {
      const auto bytes = static_cast<int>(links_[i].send.volume() * bytes_per_value(precision_));
      check_mpi(sending ? MPI_Isend(&outgoing_[offset], bytes, MPI_BYTE, peer_, links_[i].send_tag,
                                    communicator_, &requests[2 * i])
                        : MPI_Irecv(&incoming_[offset], bytes, MPI_BYTE, peer_, links_[i].receive_tag,
                                    communicator_, &requests[2 * i + 1]),
                "starting a trial message");
      offset += bytes;
    }
  }
  check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
            "exchanging trial messages");
}

}  // namespace halocline
