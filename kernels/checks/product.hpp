#pragma once

#include "core/index.hpp"

namespace halocline {

template <class Value>
struct Matrix {
  Value* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index pitch = 0;  ///< In values.

  HALOCLINE_HOST_DEVICE Value* row(Index index) const { return data + index * pitch; }
};

template <class Real>
struct Product {
  Matrix<Real> left;
  Matrix<Real> right;
  Matrix<Real> result;

  /// Computes one entry of the result. `index` counts entries in row-major order.
  HALOCLINE_HOST_DEVICE void operator()(Index index) const {
    const Index row = index / result.columns;
    const Index column = index % result.columns;
    Real total = 0;
    for (Index k = 0; k < left.columns; ++k)
      total = multiply_add(left.row(row)[k], right.row(k)[column], total);
    result.row(row)[column] = total;
  }

  /// Fused only on the GPU: on a processor without the instruction, fma would be a slow call.
  HALOCLINE_HOST_DEVICE static Real multiply_add(Real first, Real second, Real total) {
#ifdef __CUDA_ARCH__
    return std::fma(first, second, total);
#else
    return first * second + total;
#endif
  }
};

}  // namespace halocline
