#pragma once

#include "core/run_settings.hpp"
#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// The speed of one square block on each rank. Rates are cell updates per second of the slowest rank.
struct BlockSpeed {
  Index size = 0;
  Precision precision = Precision::float64;
  double copy_rate = 0;   ///< A plain memory copy, which bounds `plain_rate`.
  double plain_rate = 0;  ///< One step per pass, without halos.
  double tuned_rate = 0;  ///< Fused steps, without halos.
  int depth = 0;
  double halo_rate = 0;         ///< Fused steps, with halos on all sides.
  double exchange_seconds = 0;  ///< One staged exchange of those halos, with no computing beside it.
  double exchange_bytes = 0;    ///< What a rank sends in it.
};

/// Collective. Measures each figure for about `seconds`, on a random field with dx != dy. Halos go to the
/// other ranks along an axis that has any, and otherwise through MPI to the rank itself.
BlockSpeed measure_block(Backend& backend, const Communicator& communicator, Index size, Precision precision,
                         double seconds);

}  // namespace halocline
