#pragma once

#include <span>
#include <vector>

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace halocline {

/// Evaluates an expression a row at a time, over one range of columns. Rows may run along any axis.
///
/// What does not depend on the row is evaluated once, and what does not depend on the column once a row.
/// So sin(x) * cos(y) costs one multiplication a cell.
class RowEvaluator {
 public:
  /// The expression must outlive the evaluator.
  RowEvaluator(const Expression& expression, Grid grid, double time, Index first_column, Index columns,
               const Stagger& stagger = {}, int axis = 0);

  /// The values along a row, valid until the next call. Its indices are those on the two axes that follow its
  /// own in the cycle x, y, z: y and z for a row along x.
  Operand row(Index first_index, Index second_index);

 private:
  void evaluate(std::size_t index);
  void evaluate_variable(Variable variable, std::span<double> values) const;
  Operand operand(std::size_t index) const;

  std::span<const Expression::Node> nodes_;
  Grid grid_;
  Stagger stagger_;
  double time_;
  int axis_;
  Index3 row_start_;
  std::vector<std::vector<double>> values_;  ///< For each node, one value or one for each column.
  std::vector<std::size_t> row_nodes_;       ///< The nodes that change from row to row.
};

}  // namespace halocline
