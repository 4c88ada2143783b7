#pragma once

namespace halocline {

/// One stage of a time scheme. It takes a value Z, whose rate of change is F(Z), and an increment D, to
///
///     D' = keep D + gain F(Z),    Z' = Z + D' - pull D
///
/// A stage with only a gain is an Euler step of that length.
template <class Real>
struct StageOf {
  Real keep = 0;
  Real gain = 0;
  Real pull = 0;
  Real wall_offset = 0;  ///< When boundary data are evaluated, in units of dt from the middle of the step.
  int wall_slot = 0;     ///< The slot of each WallView that holds this step's closures.

  /// False for the first stage of a step.
  constexpr bool needs_increment() const { return keep != 0 || pull != 0; }

  template <class Other>
  constexpr StageOf<Other> in() const {
    return {static_cast<Other>(keep), static_cast<Other>(gain), static_cast<Other>(pull),
            static_cast<Other>(wall_offset), wall_slot};
  }
};

using Stage = StageOf<double>;

}  // namespace halocline
