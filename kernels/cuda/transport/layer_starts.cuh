#pragma once

#include "kernels/cuda/transport/device_pass.cuh"

namespace halocline::cuda {

/// Where a medium changes along z. Each chunk of each plane has a bit, which is set if its cells have other
/// coefficients than those below them. Their upper faces count, and height factors do not. A word holds the
/// bits of one chunk in consecutive planes.
template <class Real>
struct LayerStarts {
  static constexpr int planes_per_word = 32;

  unsigned pitch, height;  ///< Their product is below 2^31.

  static constexpr LayerStarts of(const Planes<Real>& layout) {
    return {static_cast<unsigned>(layout.pitch), static_cast<unsigned>(layout.height)};
  }

  /// `offset` is that of the chunk within its plane, in values.
  constexpr std::size_t word(unsigned offset, unsigned plane) const {
    return plane / planes_per_word * std::size_t{pitch * height / Chunk<Real>::size} +
           offset / Chunk<Real>::size;
  }
  constexpr Index word_count(int planes) const { return word(0, planes + planes_per_word - 1); }
};

template <class Real>
__device__ __forceinline__ bool starts_a_layer(const DevicePass<Real>& pass, int x, int y, int z) {
  using Starts = LayerStarts<Real>;
  const unsigned word = pass.layer_starts[Starts::of(pass.values).word(y * pass.values.pitch + x, z)];
  return (word >> static_cast<unsigned>(z) % Starts::planes_per_word & 1) != 0;
}

}  // namespace halocline::cuda
