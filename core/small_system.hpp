#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace halocline {

template <std::size_t Size>
using SmallMatrix = std::array<std::array<double, Size>, Size>;

/// Solves a few equations whose matrix is symmetric and positive definite. Empty if a pivot is not above
/// `least_pivot`.
template <std::size_t Size>
std::optional<std::array<double, Size>> solve_small_system(SmallMatrix<Size> matrix,
                                                           std::array<double, Size> values,
                                                           double least_pivot = 0) {
  for (std::size_t pivot = 0; pivot < Size; ++pivot) {
    if (!(matrix[pivot][pivot] > least_pivot)) return {};
    for (std::size_t row = 0; row < Size; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = pivot; column < Size; ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      values[row] -= factor * values[pivot];
    }
  }
  for (std::size_t row = 0; row < Size; ++row) values[row] /= matrix[row][row];
  return values;
}

}  // namespace halocline
