// Support for headers that device code includes.
//
// Such a header includes no standard header of its own, because NVRTC, which compiles kernels at run time,
// has no standard library. For NVRTC, the few standard names that kernels use are defined here.
#pragma once

/// Marks a formula that both back ends compile.
#ifdef __CUDACC__
#define HALOCLINE_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HALOCLINE_HOST_DEVICE [[gnu::always_inline]] inline
#endif

/// Follows the parameters of a lambda within such a formula. A loop on the CPU vectorises only if all its
/// calls are inlined.
#define HALOCLINE_INLINE_LAMBDA __attribute__((always_inline))

#ifndef __CUDACC_RTC__

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#else

namespace std {

using size_t = decltype(sizeof(0));
using int64_t = long long;
using uint64_t = unsigned long long;
using uint32_t = unsigned;
using uint8_t = unsigned char;
using ::abs;
using ::copysign;
using ::floor;
using ::fma;
using ::fmod;
using ::sqrt;

template <class Value, size_t Count>
struct array {
  Value values[Count];

  constexpr Value& operator[](size_t index) { return values[index]; }
  constexpr const Value& operator[](size_t index) const { return values[index]; }
};

template <class To, class From>
To bit_cast(const From& value) {
  To result;
  memcpy(&result, &value, sizeof result);  // NVRTC 12.0 has no built-in for this.
  return result;
}

template <class Value>
constexpr const Value& min(const Value& first, const Value& second) {
  return second < first ? second : first;
}

}  // namespace std

#endif
