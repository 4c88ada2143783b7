#include "kernels/formula/piecewise.hpp"

#include <bit>

#include "core/hashing.hpp"
#include "kernels/formula/operations.hpp"

namespace halocline::formula {

Piecewise::Piecewise(const std::vector<Piece>& pieces)
    : halvings_(static_cast<int>(std::bit_width(pieces.size() - 1))) {
  for (const Piece& piece : pieces)
    degree_ = std::max(degree_, static_cast<int>(piece.coefficients.size()) - 1);
  for (std::size_t row = 0; row < std::size_t{1} << halvings_; ++row) {
    const Piece& piece = pieces[std::min(row, pieces.size() - 1)];
    rows_.insert(rows_.end(), {piece.start, piece.origin});
    rows_.insert(rows_.end(), piece.coefficients.begin(), piece.coefficients.end());
    rows_.resize((row + 1) * (degree_ + 3));
  }
  checksum_ = checksum_of_values(rows_);
}

double Piecewise::operator()(double argument) const {
  return math::piecewise(rows_.data(), halvings_, degree_, argument);
}

Piecewise Piecewise::derivative() const {
  std::vector<Piece> pieces;
  for (std::size_t row = 0; row < rows_.size(); row += degree_ + 3) {
    Piece& piece = pieces.emplace_back(Piece{rows_[row], rows_[row + 1], {}});
    for (int power = 1; power <= degree_; ++power)
      piece.coefficients.push_back(power * rows_[row + 2 + power]);
  }
  return Piecewise(pieces);
}

}  // namespace halocline::formula
