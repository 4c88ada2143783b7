#pragma once

#include "core/halo_layout.hpp"
#include "problem/equation.hpp"

namespace halocline {

/// What a rank stores in order to advance its block.
struct BlockShape {
  /// The most stages between two exchanges, as far as the formula, the settings and the narrowest block
  /// allow.
  int depth = 1;
  Box stored;
  bool keeps_increments = false;      ///< From one round to the next, since a round can end in mid-step.
  bool takes_several_passes = false;  ///< In a round, which then needs fields for what lies between.

  BlockShape(const HaloLayout& layout, const Equation& equation, const ComputeSettings& settings, int rank);
};

/// The device memory that a rank takes for a case.
double device_bytes(const HaloLayout& layout, const Equation& equation, const ComputeSettings& settings,
                    int rank);

}  // namespace halocline
