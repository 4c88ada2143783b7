#pragma once

#include "core/box.hpp"
#include "kernels/fields/void_value.hpp"

namespace halocline {

/// Prepares a field for a reduction over some of its cells, or for one with weights. Its arrays are in the
/// back end's memory.
struct Selection {
  Box box;  ///< The cells that the arrays cover.

  const std::uint8_t* labels = nullptr;  ///< With x fastest. If it is null, every cell is selected.
  std::uint8_t label = 0;

  /// A cell's weight is the product of a factor for each axis. If they are null, it is 1.
  std::array<const double*, axis_count> factors{};
  double offset = 0;

  /// The weight times the value's excess over the offset. A cell that is not selected becomes a void.
  template <class Real>
  HALOCLINE_HOST_DEVICE Real operator()(Real value, const Index3& cell) const {
    if (is_void(value) || (labels != nullptr && labels[box.offset_of(cell)] != label))
      return void_value<Real>;
    if (factors[0] == nullptr) return static_cast<Real>(value - offset);
    return static_cast<Real>((value - offset) * factors[0][cell[0] - box.lower[0]] *
                             factors[1][cell[1] - box.lower[1]] * factors[2][cell[2] - box.lower[2]]);
  }
};

}  // namespace halocline
