#include "mpi/send_and_receive.hpp"

#include <limits>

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

MessagesByRank trade_messages(const Communicator& communicator, const MessagesByRank& sent,
                              const std::set<int>& sources) {
  constexpr int tag = 1;
  constexpr std::string_view action = "trading messages between ranks";
  std::vector<MPI_Request> requests;
  for (const auto& [rank, bytes] : sent) {
    if (bytes.size() > std::numeric_limits<int>::max()) throw Error("a message between ranks exceeds 2 GiB");
    check_mpi(MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, tag,
                        communicator.handle(), &requests.emplace_back()),
              action);
  }
  MessagesByRank received;
  for (const int rank : sources) {
    MPI_Status status;
    int length = 0;
    check_mpi(MPI_Probe(rank, tag, communicator.handle(), &status), action);
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &length), action);
    received[rank].resize(length);
    check_mpi(MPI_Recv(received[rank].data(), length, MPI_BYTE, rank, tag, communicator.handle(),
                       MPI_STATUS_IGNORE),
              action);
  }
  if (!requests.empty())
    check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE), action);
  return received;
}

}  // namespace halocline
