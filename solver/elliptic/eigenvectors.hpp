#pragma once

#include <vector>

namespace halocline::elliptic {

using Matrix = std::vector<std::vector<double>>;

struct Eigenpairs {
  std::vector<double> values;
  Matrix vectors;  ///< One in each row. They are orthonormal.
};

/// Of a small symmetric matrix, by Jacobi's rotations. These find small eigenvalues beside large ones, and
/// need no library function but the square root, so every machine gets the same bits.
Eigenpairs eigenpairs_of(Matrix matrix);

}  // namespace halocline::elliptic
