#pragma once

#include "core/halo_layout.hpp"
#include "solver/transport/equation.hpp"
#include "solver/transport/stage_pattern.hpp"

namespace halocline {

/// How deep a rank's rounds can be, and what it must store for them.
struct RoundShape {
  /// The most stages between two exchanges that the formula, the settings and the narrowest block allow.
  int depth = 1;
  Box stored;
  /// Whether a round can end in mid-step, so that the increments (D in Stage) must be stored and exchanged.
  bool keeps_increments = false;
  /// The fields in the pool: the solution, and the most scratch fields in use at once.
  int pool_size = 0;

  RoundShape(const HaloLayout& layout, int rank, const UpdateKind& kind, const StagePattern& pattern,
             const ComputeSettings& settings);

  int exchanged_fields() const { return keeps_increments ? 2 : 1; }
};

/// The device memory that a rank takes for its fields, its coefficients and its halo messages.
double device_bytes_of(const HaloLayout& layout, int rank, const Equation& equation,
                       const StagePattern& pattern, const ComputeSettings& settings);

}  // namespace halocline
