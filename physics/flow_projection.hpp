#pragma once

#include "core/halo_layout.hpp"
#include "mpi/communicator.hpp"
#include "physics/flow_diversion.hpp"
#include "physics/materials/materials.hpp"

namespace halocline {

struct FlowProjection {
  std::shared_ptr<const FlowDiversion> diversion{};  ///< Null if the given flow fits the bodies as it is.
  bool removes_divergence = false;  ///< Everywhere, but for round-off and what the warnings name.
  std::vector<std::string> warnings{};
};

/// Collective. Finds the diversion of a case's flow for this rank's block, by a solve on the host. Throws
/// SharedError.
FlowProjection project_flow(const Materials& materials, const Communicator& communicator,
                            const HaloLayout& layout);

}  // namespace halocline
