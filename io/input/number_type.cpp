#include "io/input/number_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace halocline {
namespace {

/// Any byte but 0 is true.
struct StoredBoolean {
  std::uint8_t byte;

  explicit operator double() const { return byte == 0 ? 0 : 1; }
};

/// IEEE binary16.
struct StoredHalf {
  std::uint16_t bits;

  explicit operator double() const {
    constexpr int fraction_bits = 10;
    constexpr int implicit_one = 1 << fraction_bits;
    constexpr int sign_bit = 1 << 15;
    constexpr int exponent_bias = 15;
    constexpr int non_finite_exponent = 31;
    const int exponent = bits % sign_bit / implicit_one;
    const int fraction = bits % implicit_one;
    const double sign = bits < sign_bit ? 1 : -1;
    if (exponent == non_finite_exponent) {
      using Limits = std::numeric_limits<double>;
      return fraction == 0 ? sign * Limits::infinity() : Limits::quiet_NaN();
    }
    const int significand = exponent == 0 ? fraction : implicit_one + fraction;
    return sign * std::ldexp(significand, std::max(exponent, 1) - exponent_bias - fraction_bits);
  }
};

template <class Number, bool is_swapped>
void convert_stored(const std::byte* stored, std::span<double> values) {
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    std::array<std::byte, sizeof(Number)> bytes{};
    std::memcpy(bytes.data(), stored + cell * sizeof(Number), sizeof(Number));
    if constexpr (is_swapped) std::ranges::reverse(bytes);
    values[cell] = static_cast<double>(std::bit_cast<Number>(bytes));
  }
}

struct NumberConversion {
  using Function = void (*)(const std::byte*, std::span<double>);

  template <class Number>
  static constexpr NumberConversion of(NumberKind kind) {
    return {kind, sizeof(Number), convert_stored<Number, false>, convert_stored<Number, true>};
  }

  NumberKind kind;
  int bytes;
  Function from_native;
  Function from_swapped;
};

constexpr std::array number_conversions{
    NumberConversion::of<StoredBoolean>(NumberKind::boolean),
    NumberConversion::of<std::uint8_t>(NumberKind::unsigned_integer),
    NumberConversion::of<std::uint16_t>(NumberKind::unsigned_integer),
    NumberConversion::of<std::uint32_t>(NumberKind::unsigned_integer),
    NumberConversion::of<std::uint64_t>(NumberKind::unsigned_integer),
    NumberConversion::of<std::int8_t>(NumberKind::signed_integer),
    NumberConversion::of<std::int16_t>(NumberKind::signed_integer),
    NumberConversion::of<std::int32_t>(NumberKind::signed_integer),
    NumberConversion::of<std::int64_t>(NumberKind::signed_integer),
    NumberConversion::of<StoredHalf>(NumberKind::real),
    NumberConversion::of<float>(NumberKind::real),
    NumberConversion::of<double>(NumberKind::real),
};

/// Null if there is none.
NumberConversion::Function conversion_from(const NumberType& type) {
  for (const NumberConversion& conversion : number_conversions) {
    if (conversion.kind == type.kind && conversion.bytes == type.bytes)
      return type.is_swapped ? conversion.from_swapped : conversion.from_native;
  }
  return nullptr;
}

}  // namespace

bool NumberType::is_readable() const { return conversion_from(*this) != nullptr; }

void NumberType::convert(const std::byte* stored, std::span<double> values) const {
  conversion_from (*this)(stored, values);
}

}  // namespace halocline
