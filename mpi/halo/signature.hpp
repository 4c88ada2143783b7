// Some machines grant access to another card's memory, and then deliver wrong bytes. So a path is first tried
// with a signature: a pattern that the receiver knows.
#pragma once

#include "kernels/backend.hpp"

namespace halocline {

inline constexpr std::size_t signature_bytes = 256;

struct Signature {
  int sender = 0;
  int receiver = 0;

  /// These two wait for the back end's queue.
  void write(Backend& backend, std::byte* address) const;
  bool is_at(Backend& backend, const std::byte* address) const;
};

}  // namespace halocline
