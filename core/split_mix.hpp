// The hash behind `random(seed)` and the field checksum, for host and device code. It is part of the file
// format.
#pragma once

#include "core/index.hpp"

namespace halocline {

/// Output number `position`, from 0, of the SplitMix64 generator (Steele, Lea and Flood) seeded with `seed`.
constexpr std::uint64_t split_mix(std::uint64_t seed, Index position) {
  std::uint64_t word = seed + (static_cast<std::uint64_t>(position) + 1) * 0x9E3779B97F4A7C15U;
  word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9U;
  word = (word ^ (word >> 27U)) * 0x94D049BB133111EBU;
  return word ^ (word >> 31U);
}

constexpr std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }
constexpr std::uint64_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

/// Uniform on [0, 1), and a function of the seed and the index alone.
constexpr double uniform_random(double seed, Index index) {
  const std::uint64_t stream = split_mix(bits_of(seed + 0.0), 0);  // Adding zero turns -0 into 0.
  return static_cast<double>(split_mix(stream, index) >> 11U) * 0x1p-53;
}

}  // namespace halocline
