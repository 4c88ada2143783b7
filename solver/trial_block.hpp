#pragma once

#include "solver/stepper.hpp"

namespace halocline {

/// A periodic 2D grid of one block for each rank, with halos on all sides.
HaloLayout layout_of_equal_blocks(const Index3& block, int ranks);

/// A stepper on a random field with dx != dy, for timing.
class TrialBlock {
 public:
  static constexpr DiffusionNumbers numbers{0.21, 0.17, 0};

  /// Collective.
  TrialBlock(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
             const ComputeSettings& settings);

  const Stepper& stepper() const { return stepper_; }

  /// Collective. Each takes one pass of full depth.
  void advance() { stepper_.advance(stepper_.depth(), numbers); }
  void rehearse(const PassParts& parts) { stepper_.rehearse(stepper_.depth(), numbers, parts); }

 private:
  Stepper stepper_;
};

}  // namespace halocline
