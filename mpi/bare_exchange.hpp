#pragma once

#include <vector>

#include "core/halo_layout.hpp"
#include "core/precision.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Only the MPI calls of a halo exchange, for timing them. It sends and receives messages of the links' sizes
/// between host buffers, and all of them go to and come from one peer.
class BareExchange {
 public:
  BareExchange(const Communicator& communicator, std::vector<HaloLink> links, Precision precision, int peer);

  /// Collective with the peer.
  void run();

 private:
  MPI_Comm communicator_;
  std::vector<HaloLink> links_;
  Precision precision_;
  int peer_;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
};

}  // namespace halocline
