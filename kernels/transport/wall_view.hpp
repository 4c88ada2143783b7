#pragma once

#include "kernels/transport/stage.hpp"
#include "kernels/transport/wall_closure.hpp"

namespace halocline {

/// A wall's closures in device memory. A slot holds those of one step, one for each cell along the wall.
/// Cells are counted from the start of the stored box.
struct WallView {
  /// A position that no kernel reaches, so that kernels can compare with `inside` and need no other test.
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
    return static_cast<const WallClosure<Real>*>(closures)[index].after(stage.wall_time);
  }
};

/// By axis and side.
using WallViews = std::array<std::array<WallView, side_count>, axis_count>;

}  // namespace halocline
