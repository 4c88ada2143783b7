#include "solver/elliptic/eigenvectors.hpp"

#include <cmath>

namespace halocline::elliptic {
namespace {

struct Rotation {
  double cosine;
  double sine;

  /// The smaller of the two that make a matrix of two rows diagonal.
  static Rotation that_clears(double first_diagonal, double second_diagonal, double off_diagonal) {
    const double ratio = (second_diagonal - first_diagonal) / (2 * off_diagonal);
    const double tangent = std::copysign(1.0, ratio) / (std::abs(ratio) + std::sqrt(1 + ratio * ratio));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    return {cosine, tangent * cosine};
  }

  void turn(double& first, double& second) const {
    const double turned = cosine * first - sine * second;
    second = sine * first + cosine * second;
    first = turned;
  }
};

/// Rotates once for each pair of rows that needs it. Returns whether any did.
bool sweep(Matrix& matrix, Matrix& vectors) {
  constexpr double negligible_share = 1e-10;
  bool has_rotated = false;
  for (std::size_t first = 0; first < matrix.size(); ++first) {
    for (std::size_t second = first + 1; second < matrix.size(); ++second) {
      const double off_diagonal = matrix[first][second];
      const double scale = std::sqrt(std::abs(matrix[first][first] * matrix[second][second]));
      if (std::abs(off_diagonal) <= negligible_share * scale) continue;
      const auto rotation = Rotation::that_clears(matrix[first][first], matrix[second][second], off_diagonal);
      for (std::vector<double>& row : matrix) rotation.turn(row[first], row[second]);
      for (std::size_t column = 0; column < matrix.size(); ++column) {
        rotation.turn(matrix[first][column], matrix[second][column]);
        rotation.turn(vectors[first][column], vectors[second][column]);
      }
      matrix[first][second] = matrix[second][first] = 0;
      has_rotated = true;
    }
  }
  return has_rotated;
}

}  // namespace

Eigenpairs eigenpairs_of(Matrix matrix) {
  constexpr int most_sweeps = 50;
  Eigenpairs pairs{.values = {}, .vectors = Matrix(matrix.size(), std::vector<double>(matrix.size()))};
  for (std::size_t row = 0; row < matrix.size(); ++row) pairs.vectors[row][row] = 1;
  for (int count = 0; count < most_sweeps && sweep(matrix, pairs.vectors); ++count) {
  }
  for (std::size_t row = 0; row < matrix.size(); ++row) pairs.values.push_back(matrix[row][row]);
  return pairs;
}

}  // namespace halocline::elliptic
