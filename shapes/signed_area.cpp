#include "shapes/signed_area.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace halocline::shapes {
namespace {

/// A sum of up to six products without error. It is held as doubles of rising size whose bits do not overlap.
class ExactSum {
 public:
  void add_product(double first, double second) {
    const double product = first * second;
    add(std::fma(first, second, -product));
    add(product);
  }

  double rounded() const { return std::accumulate(parts_.begin(), parts_.begin() + count_, 0.0); }

 private:
  static constexpr int most_parts = 12;

  /// Carries the term up through the parts, and leaves the rounding error of each addition behind.
  void add(double term) {
    if (term == 0) return;
    int kept = 0;
    for (int part = 0; part < count_; ++part) {
      const double sum = term + parts_[part];
      const double share_of_part = sum - term;
      const double error = (term - (sum - share_of_part)) + (parts_[part] - share_of_part);
      if (error != 0) parts_[kept++] = error;
      term = sum;
    }
    if (term != 0) parts_[kept++] = term;
    count_ = kept;
  }

  std::array<double, most_parts> parts_{};
  int count_ = 0;
};

}  // namespace

double exact_twice_signed_area(const Vector2& a, const Vector2& b, const Vector2& c) {
  ExactSum sum;
  sum.add_product(a[0], b[1]);
  sum.add_product(-a[1], b[0]);
  sum.add_product(b[0], c[1]);
  sum.add_product(-b[1], c[0]);
  sum.add_product(c[0], a[1]);
  sum.add_product(-c[1], a[0]);
  return sum.rounded();
}

}  // namespace halocline::shapes
