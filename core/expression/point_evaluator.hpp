#pragma once

#include <span>
#include <vector>

#include "core/expression/expression.hpp"

namespace halocline {

/// A place at which an expression can be evaluated.
struct Point {
  std::array<double, axis_count> position{};
  double cell = 0;  ///< The global index that random() takes.

  /// For any variable but t.
  double operator[](Variable variable) const {
    return variable == Variable::cell ? cell : position[static_cast<std::size_t>(variable)];
  }
};

/// Evaluates an expression at scattered points and at several times. What does not depend on the time is
/// evaluated once for each point, and what does not depend on the point once for each time. It keeps its
/// scratch memory from call to call.
class PointEvaluator {
 public:
  /// The expression must outlive the calls of `at`.
  void prepare(const Expression& expression, std::span<const Point> points, std::span<const double> times);

  /// The values at all points for one of the times, valid until the next call.
  Operand at(Index time_number);

  /// Both of the above, for one time.
  Operand operator()(const Expression& expression, std::span<const Point> points, double time);

 private:
  /// Where a node's values are in `values_`, and what they run along.
  struct Place {
    std::size_t offset = 0;
    bool by_point = false;
    bool by_time = false;
  };

  Operand operand(std::size_t node, Index time_number) const;

  std::span<const Expression::Node> nodes_;
  Index point_count_ = 0;
  std::vector<Place> places_;
  std::vector<std::size_t> mixed_nodes_;  ///< Those that depend on both the point and the time.
  std::vector<double> values_;
};

}  // namespace halocline
