#pragma once

#include <span>
#include <vector>

#include "core/expression/expression.hpp"
#include "core/grid.hpp"

namespace halocline {

/// Evaluates an expression a row at a time, over one range of columns.
///
/// What does not depend on the row is evaluated once, and what does not depend on the column once a row.
/// So sin(x) * cos(y) costs one multiplication a cell.
class RowEvaluator {
 public:
  /// The expression must outlive the evaluator.
  RowEvaluator(const Expression& expression, const Grid& grid, double time, Index first_column, Index columns,
               const Stagger& stagger = {});

  /// The values along a row, valid until the next call.
  Operand row(Index y, Index z);

 private:
  void evaluate(std::size_t index);
  double variable_value(Variable variable, Index column) const;
  Operand operand(std::size_t index) const;

  std::span<const Expression::Node> nodes_;
  Grid grid_;
  Stagger stagger_;
  double time_;
  Index3 row_start_;
  std::vector<std::vector<double>> values_;  ///< For each node, one value or one for each column.
  std::vector<std::size_t> row_nodes_;       ///< The nodes that change from row to row.
};

}  // namespace halocline
