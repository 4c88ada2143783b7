// The input of the formula that updates one cell.
#pragma once

#include "kernels/transport/update_kind.hpp"

namespace halocline {

/// Whether a face is the lower or the upper wall of its axis.
struct FacePlace {
  bool lower_wall = false;
  bool upper_wall = false;
};

/// A cell and its surroundings. Kernels fill what the update's kind uses, and the compiler drops the rest.
template <class Real, int Radius>
struct Neighbourhood {
  /// The values along each axis, with the cell in the middle. Entries beyond a wall are GhostValues.
  std::array<std::array<Real, 2 * Radius + 1>, axis_count> lines;
  std::array<Real, coefficient::count> own;         ///< The coefficients of the cell and its lower faces.
  std::array<Real, coefficient::face_count> upper;  ///< Those of its upper faces.
  std::array<std::array<FacePlace, side_count>, axis_count> faces;
};

}  // namespace halocline
