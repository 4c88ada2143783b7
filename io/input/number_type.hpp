// The binary forms in which files store numbers.
#pragma once

#include <cstddef>
#include <span>

namespace halocline {

enum class NumberKind { boolean, unsigned_integer, signed_integer, real };

struct NumberType {
  NumberKind kind = NumberKind::unsigned_integer;
  int bytes = 1;
  bool is_swapped = false;  ///< Whether its bytes are in the reverse of this processor's order.

  /// Booleans have 1 byte, integers 1, 2, 4 or 8, and IEEE reals 2, 4 or 8.
  bool is_readable() const;

  /// Fills `values` from as many stored numbers, which need no alignment. The type must be readable.
  void convert(const std::byte* stored, std::span<double> values) const;
};

}  // namespace halocline
