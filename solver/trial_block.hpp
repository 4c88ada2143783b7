#pragma once

#include "solver/stepper.hpp"

namespace halocline {

/// A stepper on a random field with dx != dy, for timing.
class TrialBlock {
 public:
  /// Collective.
  TrialBlock(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
             const ComputeSettings& settings);

  const Stepper& stepper() const { return stepper_; }

  /// Collective. Each takes one pass of full depth.
  void advance() { stepper_.advance(stepper_.depth(), numbers); }
  void rehearse(const PassParts& parts) { stepper_.rehearse(stepper_.depth(), numbers, parts); }

 private:
  static constexpr DiffusionNumbers numbers{0.21, 0.17, 0};

  Stepper stepper_;
};

}  // namespace halocline
