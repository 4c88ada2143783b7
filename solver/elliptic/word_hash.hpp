// Hashes and compares the keys of tables in memory.
#pragma once

#include "core/split_mix.hpp"

namespace halocline::elliptic {

/// Each word has its own multiplier, so the multiplications can run in parallel.
template <std::size_t Count>
constexpr std::uint64_t hash_of_words(const std::array<std::uint64_t, Count>& words) {
  std::uint64_t hash = 0;
  for (std::size_t place = 0; place < Count; ++place)
    hash +=
        std::rotl(words[place] * (split_mix(0, static_cast<Index>(place)) | 1U), static_cast<int>(5 * place));
  return split_mix(hash, 0);
}

/// This vectorises, where == would call memcmp.
template <std::size_t Count>
constexpr bool are_same_words(const std::array<std::uint64_t, Count>& first,
                              const std::array<std::uint64_t, Count>& second) {
  std::uint64_t differences = 0;
  for (std::size_t place = 0; place < Count; ++place) differences |= first[place] ^ second[place];
  return differences == 0;
}

}  // namespace halocline::elliptic
