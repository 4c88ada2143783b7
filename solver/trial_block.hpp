#pragma once

#include "solver/stepper.hpp"

namespace halocline {

/// A periodic 2D grid of one block for each rank, with halos on all sides.
HaloLayout layout_of_equal_blocks(const Index3& block, int ranks);

/// A stepper on a random field, in a medium of the equation's kind, for timing.
class TrialBlock {
 public:
  /// Diffusion numbers with dx != dy.
  static constexpr DiffusionNumbers numbers{0.21, 0.17, 0.09};

  /// Collective. The layout must be periodic.
  TrialBlock(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
             const ComputeSettings& settings, const Equation& equation = {});

  const Stepper& stepper() const { return stepper_; }

  /// Collective. Does the work of one round of full depth.
  void rehearse(const RoundParts& parts = {}) { stepper_.rehearse(stepper_.depth(), stages_, parts); }

 private:
  Stepper stepper_;
  StageAt stages_;
};

}  // namespace halocline
