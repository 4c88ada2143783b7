// Where the cells of a formula's arrays are in memory, for host and device code.
#pragma once

#include "kernels/formula/instruction.hpp"

namespace halocline::formula {

/// The extents of the stored box along x and y, which all arrays of a call share.
struct ArrayLayout {
  int width = 1;
  int height = 1;

  /// The place of a cell, which counts from the box's first, in an array that varies along these axes.
  HALOCLINE_HOST_DEVICE Index place(bool along_x, bool along_y, bool along_z, const Offset& cell) const {
    const Index row = (along_y ? cell[1] : 0) + (along_z ? Index{cell[2]} * (along_y ? height : 1) : 0);
    return along_x ? cell[0] + row * width : row;
  }
};

/// For Output::maximised.
HALOCLINE_HOST_DEVICE double raised_to(double greatest, double value) {
  const double number = math::is_nan(value) ? math::infinity() : value + 0.0;  // Turns -0 into 0.
  return number > greatest ? number : greatest;
}

/// Quicker, for a running maximum that goes through raised_to in the end.
HALOCLINE_HOST_DEVICE double greater_or_nan(double greatest, double value) {
  return value > greatest || math::is_nan(value) ? value : greatest;
}

}  // namespace halocline::formula
