#pragma once

#include "kernels/transport/stage.hpp"
#include "kernels/transport/wall_closure.hpp"

namespace halocline {

/// A wall's closures in device memory. The table has a slot for each of several time steps, and a slot has a
/// closure for each cell along the wall. Cell indices count from the start of the stored box.
struct WallView {
  /// The value of `inside` where there is no wall. No cell has this position, so kernels can compare a
  /// position with `inside` without first testing `exists()`.
  static constexpr int nowhere = -(1 << 20);

  const void* closures = nullptr;
  Index3 strides{};       ///< Zero along an axis on which the closures are all the same.
  Index slot_stride = 0;  ///< Zero if they do not change in time.
  int inside = nowhere;   ///< The position, along the wall's axis, of the cells next to the wall.

  /// False on a periodic axis, and where the block does not reach the wall.
  constexpr bool exists() const { return closures != nullptr; }

  /// The closure beside a cell, at the time of a stage.
  template <class Real>
  HALOCLINE_HOST_DEVICE WallClosure<Real> closure(const StageOf<Real>& stage, const Index3& cell) const {
    const Index index =
        stage.wall_slot * slot_stride + cell[0] * strides[0] + cell[1] * strides[1] + cell[2] * strides[2];
    return static_cast<const WallClosure<Real>*>(closures)[index].after(stage.wall_offset);
  }
};

/// By axis and side.
using WallViews = std::array<std::array<WallView, side_count>, axis_count>;

}  // namespace halocline
