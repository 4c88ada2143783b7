// The arguments of each verification kernel, with its formula for one element.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/checks/product.hpp"

namespace halocline {

struct VectorSum {
  /// The elements that one thread takes in the chunked mapping.
  static constexpr int chunk = 4;

  const double* left;
  const double* right;
  double* sum;
  Index count;

  HALOCLINE_HOST_DEVICE void operator()(Index index) const { sum[index] = left[index] + right[index]; }
};

/// The Euclidean distance from `query` to each row of `points`, both squared and plain.
template <class Value>
struct Distances {
  /// The square of a difference of 32-bit integers fills 64 bits, so their sum takes 128.
  using Sum = std::conditional_t<std::is_integral_v<Value>, __uint128_t, Value>;
  using Root = std::conditional_t<std::is_integral_v<Value>, double, Value>;

  Matrix<Value> points;
  const Value* query;
  Sum* squared;
  Root* plain;

  HALOCLINE_HOST_DEVICE static Sum square_of_difference(Value first, Value second) {
    if constexpr (std::is_integral_v<Value>) {
      const std::uint32_t gap = static_cast<std::uint32_t>(std::max(first, second)) -
                                static_cast<std::uint32_t>(std::min(first, second));
      return std::uint64_t{gap} * gap;
    } else {
      return (first - second) * (first - second);
    }
  }

  HALOCLINE_HOST_DEVICE void store(Index row, Sum total) const {
    squared[row] = total;
    plain[row] = std::sqrt(static_cast<Root>(total));
  }
};

/// 0.21 r + 0.71 g + 0.07 b, rounded to the nearest level.
struct Greyscale {
  const std::uint8_t* colours;
  std::uint8_t* grey;
  Index pixels;

  HALOCLINE_HOST_DEVICE void operator()(Index pixel) const {
    const std::uint8_t* colour = colours + 3 * pixel;
    grey[pixel] = static_cast<std::uint8_t>((21 * colour[0] + 71 * colour[1] + 7 * colour[2] + 50) / 100);
  }
};

/// The rounded mean of the pixels within `radius` that lie inside the image: first along rows, then columns.
struct Blur {
  const std::uint8_t* image;
  std::uint32_t* row_sums;
  std::uint8_t* blurred;
  Index width;
  Index height;
  Index radius;

  HALOCLINE_HOST_DEVICE void sum_along_row(Index pixel) const {
    const Index x = pixel % width;
    std::uint32_t total = 0;
    for (Index i = first(x); i < last(x, width); ++i) total += image[pixel - x + i];
    row_sums[pixel] = total;
  }

  HALOCLINE_HOST_DEVICE void average_along_column(Index pixel) const {
    const Index x = pixel % width;
    const Index y = pixel / width;
    Index total = 0;
    for (Index j = first(y); j < last(y, height); ++j) total += row_sums[j * width + x];
    const Index count = (last(x, width) - first(x)) * (last(y, height) - first(y));
    blurred[pixel] = static_cast<std::uint8_t>((total + count / 2) / count);
  }

  constexpr Index first(Index centre) const { return std::max<Index>(centre - radius, 0); }
  constexpr Index last(Index centre, Index extent) const { return std::min(centre + radius + 1, extent); }
};

}  // namespace halocline
