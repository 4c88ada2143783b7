#pragma once

#include <span>
#include <vector>

#include "core/expression/linear_table.hpp"
#include "core/expression/point_evaluator.hpp"

namespace halocline {

/// Gives the mean and the best straight line in time of an expression that is linear in its tables, such as
/// 20 + 2 x q(t - y). Each table stands in with its own line, so it does not matter how many rows a period
/// spans. It keeps its scratch memory from call to call.
class LineEvaluator {
 public:
  /// Whether the expression is a sum of t and of tables, whose factors do not depend on t and whose arguments
  /// are linear in t.
  static bool can_evaluate(const Expression& expression);

  /// The expression must outlive the other calls.
  void prepare(const Expression& expression, std::span<const Point> points);

  void evaluate(double start, double end);

  /// At one of the points, over the period last evaluated.
  LinearTable::Line line(Index point) const;

 private:
  /// The times at which each node's line is kept.
  enum Moment : std::size_t { at_start, at_middle, at_end, moment_count };

  void apply(std::size_t index, Moment moment);
  void fit_table(std::size_t index);
  Operand operand(std::size_t index, Moment moment) const;

  std::span<const Expression::Node> nodes_;
  /// For each node and moment, one value or one for each point. What does not depend on t has only the first
  /// moment.
  std::vector<std::array<std::vector<double>, moment_count>> values_;
};

}  // namespace halocline
