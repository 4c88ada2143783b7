#pragma once

#include "physics/flow/flow_boundary.hpp"

namespace halocline {

/// What a look at a flow's data has found. It is the same on all ranks.
struct FlowAnalysis {
  /// Collective. Each rank looks at its own cells. Throws SharedError.
  static FlowAnalysis of(const Case& setup, const Communicator& communicator, const Box& owned);

  // These two are at t = 0, and from a sample of the cells.
  double courant_rate = 0;
  std::array<double, axis_count> acceleration{};  ///< As in FlowEquations::Drive.

  double speed = 0;  ///< The greatest of the start, of the walls at some times, and of the held mean.
  std::vector<std::string> warnings;
};

}  // namespace halocline
