#pragma once

#include "core/host_device.hpp"

namespace halocline {

/// A formula of two fields, cell by cell.
struct Combination {
  enum class Kind { blend, difference, product, quotient };

  Kind kind = Kind::blend;
  double weight = 0;  ///< Of the second field, in a blend.

  template <class Real>
  HALOCLINE_HOST_DEVICE Real operator()(Real first, Real second) const {
    if (kind == Kind::blend) return first + static_cast<Real>(weight) * (second - first);
    if (kind == Kind::difference) return first - second;
    if (kind == Kind::product) return first * second;
    return second == 0 ? 0 : first / second;
  }
};

}  // namespace halocline
