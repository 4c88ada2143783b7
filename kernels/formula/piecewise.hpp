#pragma once

#include <cstdint>
#include <vector>

namespace halocline::formula {

/// A function that is a polynomial on each of some intervals, laid out for a binary search.
class Piecewise {
 public:
  /// It holds from its start to that of the next piece. The first holds for all lesser arguments too.
  struct Piece {
    double start = 0;
    double origin = 0;
    std::vector<double> coefficients;  ///< Of the rising powers of the argument's distance from the origin.
  };

  /// There must be at least one piece, and the starts must not fall.
  explicit Piecewise(const std::vector<Piece>& pieces);

  double operator()(double argument) const;
  Piecewise derivative() const;

  /// The arguments of math::piecewise. A row has a piece's start, origin and coefficients. The last is
  /// repeated, so that there are 2^halvings rows.
  const std::vector<double>& rows() const { return rows_; }
  int halvings() const { return halvings_; }
  int degree() const { return degree_; }

  std::uint64_t checksum() const { return checksum_; }

 private:
  int halvings_;
  int degree_ = 0;
  std::vector<double> rows_;
  std::uint64_t checksum_;
};

}  // namespace halocline::formula
