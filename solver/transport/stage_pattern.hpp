#pragma once

#include <functional>

#include "core/index.hpp"
#include "kernels/transport/stage.hpp"

namespace halocline {

/// Gives each stage of a sequence from its number.
using StageAt = std::function<Stage(Index)>;

/// What the stepping and its memory need to know of a time scheme. The defaults are Euler's.
struct StagePattern {
  bool multistage = false;  ///< As in UpdateKind.

  /// A round takes stages in groups of this many where it can. It is 1 if the stages of a step vary in
  /// number.
  int stages_per_step = 1;

  bool steps_span_rounds = false;  ///< Whether a round may end in mid-step even where whole groups fit.
  int own_fields = 0;              ///< Those that the scheme borrows while the stepper runs.
};

/// Euler steps of one length, each with the next slot of the walls.
inline StageAt euler_stages(double dt) {
  return [dt](Index number) { return Stage{.gain = dt, .wall_slot = static_cast<int>(number)}; };
}

}  // namespace halocline
