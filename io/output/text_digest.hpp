#pragma once

#include <cstdint>
#include <string_view>

namespace halocline {

/// The length and the FNV-1a hash of a text that may come in pieces. Both are stored in a run's files.
struct TextDigest {
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0xCBF29CE484222325U;

  TextDigest& add(std::string_view text) {
    constexpr std::uint64_t prime = 0x100000001B3U;
    for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * prime;
    bytes += text.size();
    return *this;
  }

  friend bool operator==(const TextDigest&, const TextDigest&) = default;
};

}  // namespace halocline
