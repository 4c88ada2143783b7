// The hashes behind `random(seed)` and the field checksum. Both are part of the file format.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "core/box.hpp"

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

/// Combines the checksums of several fields into one. A single field's checksum is returned unchanged.
constexpr std::uint64_t combine_checksums(std::span<const std::uint64_t> checksums) {
  std::uint64_t total = checksums.front();
  for (Index number = 1; number < std::ssize(checksums); ++number)
    total += split_mix(checksums[number], number);
  return total;
}

inline std::uint64_t checksum_of_values(std::span<const double> values) {
  std::uint64_t checksum = 0;
  for (Index index = 0; index < std::ssize(values); ++index)
    checksum += split_mix(bits_of(values[index]), index);
  return checksum;
}

/// Uniform on [0, 1), and a function of the seed and the index alone.
constexpr double uniform_random(double seed, Index index) {
  const std::uint64_t stream = split_mix(bits_of(seed + 0.0), 0);  // Adding zero turns -0 into 0.
  return static_cast<double>(split_mix(stream, index) >> 11U) * 0x1p-53;
}

}  // namespace halocline
