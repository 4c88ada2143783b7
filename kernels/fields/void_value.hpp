// What a field holds in the cells that are outside the domain.
//
// Files show a void as NaN. In memory it is a finite number, so that the kernels need no test for it: a
// void's coefficients are zero, and zero times this is zero. Reductions leave it out.
#pragma once

#include "core/host_device.hpp"

namespace halocline {

/// Exact in both precisions, and with digits that no computed value is likely to have.
template <class Real>
inline constexpr Real void_value = -0x1.b3c5d6p+100;

template <class Real>
HALOCLINE_HOST_DEVICE bool is_void(Real value) {
  return value == void_value<Real>;
}

}  // namespace halocline
