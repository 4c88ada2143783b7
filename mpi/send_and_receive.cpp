#include "mpi/send_and_receive.hpp"

#include "mpi/session.hpp"

namespace halocline {

void send_and_receive(const Communicator& communicator, std::span<const std::byte> sent, int destination,
                      std::span<std::byte> received, int source) {
  constexpr int tag = 0;
  check_mpi(
      MPI_Sendrecv(sent.data(), static_cast<int>(sent.size()), MPI_BYTE,
                   sent.empty() ? MPI_PROC_NULL : destination, tag, received.data(),
                   static_cast<int>(received.size()), MPI_BYTE, received.empty() ? MPI_PROC_NULL : source,
                   tag, communicator.handle(), MPI_STATUS_IGNORE),
      "trading values between ranks");
}

}  // namespace halocline
