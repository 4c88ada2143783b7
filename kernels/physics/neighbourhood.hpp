// What the formula of an update is given.
#pragma once

#include <array>

#include "kernels/physics/update_kind.hpp"

namespace halocline {

/// One stage of a time scheme, on a value Z with rate F, and an increment D:
///
///     D' = keep D + gain F(Z),    Z' = Z + D' - pull D
///
/// A stage that keeps nothing starts a step. On its own it is an Euler step of length `gain`.
template <class Real>
struct StageOf {
  Real keep = 0;
  Real gain = 0;
  Real pull = 0;
  Real wall_time = 0;  ///< From the middle of the step, in steps.
  int wall_slot = 0;   ///< Which set of closures the walls have.

  template <class Other>
  constexpr StageOf<Other> in() const {
    return {static_cast<Other>(keep), static_cast<Other>(gain), static_cast<Other>(pull),
            static_cast<Other>(wall_time), wall_slot};
  }
};

using Stage = StageOf<double>;

struct FacePlace {
  bool lower_wall = false;
  bool upper_wall = false;
};

/// A cell and its surroundings. Kernels fill what the update's kind uses, and the compiler drops the rest.
template <class Real, int Radius>
struct Neighbourhood {
  /// Along each axis, with the cell in the middle. A wall's ghost comes first beyond it, and then the value
  /// that flow through it carries.
  std::array<std::array<Real, 2 * Radius + 1>, axis_count> lines;
  std::array<Real, coefficient::count> own;
  std::array<Real, coefficient::face_count> upper;
  std::array<std::array<FacePlace, 2>, axis_count> faces;
};

}  // namespace halocline
