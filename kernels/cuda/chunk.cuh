#pragma once

namespace halocline::cuda {

/// The values that one 16-byte access moves.
template <class Real>
struct alignas(16) Chunk {
  static constexpr int size = 16 / sizeof(Real);
  Real values[size];

  __device__ static Chunk load(const Real* address) { return *reinterpret_cast<const Chunk*>(address); }
  __device__ void store(Real* address) const { *reinterpret_cast<Chunk*>(address) = *this; }
};

}  // namespace halocline::cuda
