#pragma once

#include <cstddef>
#include <string_view>

namespace halocline {

enum class Precision { float64, float32 };

constexpr std::size_t bytes_per_value(Precision precision) {
  return precision == Precision::float64 ? sizeof(double) : sizeof(float);
}

/// Machine epsilon: the gap between 1 and the next representable value.
constexpr double epsilon_of(Precision precision) {
  return precision == Precision::float64 ? 0x1p-52 : 0x1p-23;
}

constexpr std::string_view name_of(Precision precision) {
  return precision == Precision::float64 ? "double" : "single";
}

/// Calls `function(Real{})`, where Real is the C++ type of `precision`.
template <class Function>
decltype(auto) with_real_type(Precision precision, Function&& function) {
  if (precision == Precision::float64) return function(double{});
  return function(float{});
}

}  // namespace halocline
