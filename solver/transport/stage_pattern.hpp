#pragma once

#include <functional>

#include "core/index.hpp"
#include "kernels/transport/stage.hpp"

namespace halocline {

/// Gives each stage of a sequence from its number.
using StageAt = std::function<Stage(Index)>;

/// What the stepping and its memory need to know of a time scheme. The defaults are Euler's.
struct StagePattern {
  bool multistage = false;  ///< Whether an increment is carried from stage to stage, as in UpdateKind.

  /// A round's depth is a multiple of this where the blocks are wide enough. It is 1 for a scheme whose
  /// number of stages varies from step to step.
  int stages_per_step = 1;

  bool steps_span_rounds = false;  ///< Whether a round may end in mid-step however wide the blocks are.
  /// The fields that the scheme borrows from the pool while the stepper runs.
  int own_fields = 0;

  /// False if each stage needs a round of its own, as with implicit steps, surfaces that change in time, or a
  /// computed flow.
  bool fuses = true;
};

/// Euler steps of length `dt`. Step n reads slot n of the WallTables.
inline StageAt euler_stages(double dt) {
  return [dt](Index number) { return Stage{.gain = dt, .wall_slot = static_cast<int>(number)}; };
}

}  // namespace halocline
