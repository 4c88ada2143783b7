#pragma once

#include "solver/transport/benchmark.hpp"

namespace halocline {

/// Rates are cells times steps in a second, on the slowest rank.
struct FlowSpeed {
  BenchBlock block;
  double rate = 0;       ///< Without halos.
  double halo_rate = 0;  ///< With halos on all sides, staged through the host.
};

/// The device memory that the measurement takes for a cell, at most.
inline constexpr double flow_bench_bytes_per_cell = 140;

/// Collective. Times the steps of a FlowTrial for about `seconds` each. Halos go as in `measure_block`.
FlowSpeed measure_flow(Backend& backend, const Communicator& communicator, const BenchBlock& block,
                       double seconds);

}  // namespace halocline
