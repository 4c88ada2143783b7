#pragma once

#include <vector>

#include "core/halo_layout.hpp"
#include "core/precision.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// The MPI part of a halo exchange alone, for timing: the links' messages, between host buffers, all to
/// and from one peer.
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
