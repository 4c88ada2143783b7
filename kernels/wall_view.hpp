#pragma once

#include "core/box.hpp"
#include "kernels/physics/wall_closure.hpp"

namespace halocline {

/// A wall's closures in device memory: one for each cell of a stored box along it, in each of some slots.
/// Along an axis, or over the slots, on which they do not depend, the stride is zero.
struct WallView {
  const void* closures = nullptr;
  Index3 strides{};
  Index slot_stride = 0;

  /// False on a periodic axis, and where the block does not reach the wall.
  constexpr bool exists() const { return closures != nullptr; }

  /// `cell` is counted from the start of the stored box.
  template <class Real>
  constexpr const WallClosure<Real>& at(int slot, const Index3& cell) const {
    return static_cast<const WallClosure<Real>*>(
        closures)[slot * slot_stride + cell[0] * strides[0] + cell[1] * strides[1] + cell[2] * strides[2]];
  }
};

/// The lower and the upper wall of each axis. A stored box begins at a lower wall. It reaches one cell past
/// an upper wall, for the coefficients of the wall's own faces.
using WallViews = std::array<std::array<WallView, 2>, axis_count>;

}  // namespace halocline
