#include "physics/equations/integral_table.hpp"

#include <numeric>

#include "core/expression/bounds_evaluator.hpp"
#include "core/expression/point_evaluator.hpp"
#include "core/gauss_rule.hpp"
#include "kernels/formula/math/pair.hpp"

namespace halocline {
namespace {

using Polynomial = formula::Piecewise::Piece;

class IntegralTable {
 public:
  IntegralTable(const Expression& function, double typical)
      : function_(function), typical_(typical), scale_(typical != 0 ? std::abs(typical) : 1) {}

  std::vector<Polynomial> pieces() {
    march(-1);
    march(1);
    std::ranges::sort(intervals_, {}, [](const Interval& one) { return one.range.lowest; });
    if (intervals_.empty()) return {{0, 0, {math::not_a_number()}}};
    std::vector<Polynomial> all(intervals_.size());
    std::ranges::transform(intervals_, all.begin(), [&](const Interval& one) { return integral_over(one); });
    join(all);
    const double end = intervals_.back().range.highest;
    all.insert(all.begin(), {all.front().start, 0, {math::not_a_number()}});
    all.push_back({std::nextafter(end, math::infinity()), 0, {math::not_a_number()}});
    return all;
  }

 private:
  /// A polynomial through eight points is right to 1e-13 over an interval of this roughness.
  static constexpr double most_roughness_of_piece = 0.25;

  struct Interval {
    Range range;
    bool is_straight;
  };

  Bounds bounds_between(double first, double second) {
    Region region;
    region[Variable::x] = {{std::min(first, second), std::max(first, second)}, std::abs(second - first)};
    return bounds_(function_, region);
  }

  /// Roughness does not matter where the function is all but constant, as in the tails of a peak.
  bool is_smooth(const Bounds& bounds) const {
    return std::isfinite(bounds.range.magnitude()) &&
           (bounds.roughness <= most_roughness_of_piece ||
            bounds.range.width() <= 1e-16 * std::max(bounds.range.magnitude(), at_typical_));
  }

  /// How far the function is smooth from `start`, up to `limit`.
  double end_of_piece(double start, double limit) {
    double smooth = start;
    const auto can_be_halved = [&](double rough) {
      return std::abs(rough - smooth) > sliver_at(start) && std::nextafter(smooth, rough) != rough;
    };
    for (double rough = limit, trial = limit; can_be_halved(rough); trial = std::midpoint(smooth, rough)) {
      const Bounds bounds = bounds_between(start, trial);
      (is_smooth(bounds) ? smooth : rough) = trial;
      if (smooth != start && !bounds_between(start, rough).switches()) break;
    }
    return smooth;
  }

  double sliver_at(double place) const { return 1e-15 * std::max(std::abs(place), 1e-3 * scale_); }

  /// Zero is the end of a piece, so that the integral can start there.
  void march(double direction) {
    constexpr int most_pieces = 1 << 15;
    double place = typical_;
    for (int count = 0; count < most_pieces && std::abs(place) < 1e12 * scale_; ++count) {
      const double limit = place * direction < 0 ? 0 : place + direction * std::max(std::abs(place), scale_);
      double end = end_of_piece(place, limit);
      if (end != place) {
        intervals_.push_back(
            {{std::min(place, end), std::max(place, end)}, bounds_between(place, end).roughness == 0});
      } else {
        end = place + direction * 2 * sliver_at(place);
        if (!std::isfinite(bounds_between(place, end).range.magnitude())) return;
      }
      place = end;
    }
  }

  double value_at(double place) { return values_(function_, std::array{Point{{place, 0, 0}}}, 0)[0]; }

  /// From the interval's start, of the polynomial through the function's values at Gauss points.
  Polynomial integral_over(const Interval& interval) {
    std::vector<double> places;
    std::vector<double> differences;
    for (const GaussPoint& point : gauss_rule(interval.is_straight ? 0 : most_roughness, 2)) {
      places.push_back((0.5 + point.offset) * interval.range.width());
      differences.push_back(value_at(interval.range.lowest + places.back()));
    }
    const std::size_t count = places.size();
    for (std::size_t order = 1; order < count; ++order) {
      for (std::size_t i = count - 1; i >= order; --i)
        differences[i] = (differences[i] - differences[i - 1]) / (places[i] - places[i - order]);
    }
    // From Newton's form to powers.
    for (std::size_t order = count - 1; order-- > 0;) {
      for (std::size_t i = order; i + 1 < count; ++i) differences[i] -= places[order] * differences[i + 1];
    }
    Polynomial integral{interval.range.lowest, interval.range.lowest, {0}};
    for (std::size_t power = 0; power < count; ++power)
      integral.coefficients.push_back(differences[power] / static_cast<double>(power + 1));
    return integral;
  }

  /// Gives the pieces the constants that make them meet.
  void join(std::vector<Polynomial>& all) const {
    const auto nearest_to = [&](double place) {
      return std::ranges::min_element(all, {},
                                      [&](const Polynomial& one) { return std::abs(one.start - place); });
    };
    const auto rise = [&](auto piece) {
      return formula::Piecewise({*piece})(std::next(piece)->start) - piece->coefficients[0];
    };
    const auto join_from = [&](auto base) {
      for (auto piece = base; std::next(piece) != all.end(); ++piece)
        std::next(piece)->coefficients[0] = piece->coefficients[0] + rise(piece);
      for (auto piece = base; piece != all.begin(); --piece)
        std::prev(piece)->coefficients[0] = piece->coefficients[0] - rise(std::prev(piece));
    };
    const auto at_zero = nearest_to(0);
    const auto at_typical = nearest_to(typical_);
    if (std::abs(at_zero->start) <= 1e-12 * scale_ &&
        std::abs(at_zero->start * at_zero->coefficients[1]) <= 1e-9 * at_typical_ * scale_) {
      join_from(at_zero);
      if (std::abs(at_typical->coefficients[0]) <= most_integral_from_zero * at_typical_ * scale_) return;
    }
    at_typical->coefficients[0] = at_typical->start * at_typical->coefficients[1];
    join_from(at_typical);
  }

  const Expression& function_;
  double typical_;
  double scale_;
  BoundsEvaluator bounds_;
  PointEvaluator values_;
  double at_typical_ = std::abs(value_at(typical_));
  std::vector<Interval> intervals_;
};

}  // namespace

formula::Piecewise integral_table(const Expression& function, double typical) {
  return formula::Piecewise(IntegralTable(function, typical).pieces());
}

}  // namespace halocline
