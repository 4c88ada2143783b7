#pragma once

#include "solver/distributed_field.hpp"
#include "solver/wall_tables.hpp"

namespace halocline {

/// A rank's share of a case, set up on its device and ready to advance once its field is filled.
struct Block {
  /// Collective.
  Block(Backend& device, const Communicator& ranks, const Case& given, const HaloLayout& layout);

  /// The steps in a full round, and at least one. For rkl2, its stages.
  int fused_steps() const { return std::max(stepper.depth() / equation.stages_per_step(), 1); }

  Backend& backend;
  const Communicator& communicator;
  const Case& setup;
  Index3 blocks;  ///< Along each axis, over all ranks.
  Equation equation;
  Medium medium;
  Stepper stepper;
  WallTables walls;
  DistributedField field;
};

}  // namespace halocline
