#include "core/expression/row_evaluator.hpp"

namespace halocline {

RowEvaluator::RowEvaluator(const Expression& expression, const Grid& grid, double time, Index first_column,
                           Index columns, const Stagger& stagger)
    : nodes_(expression.nodes()),
      grid_(grid),
      stagger_(stagger),
      time_(time),
      row_start_{first_column, 0, 0} {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Variables& inputs = nodes_[index].inputs;
    const bool by_cell = inputs.contains(Variable::cell);
    values_.emplace_back(by_cell || inputs.contains(Variable::x) ? columns : 1);
    if (by_cell || inputs.contains(Variable::y) || inputs.contains(Variable::z)) {
      row_nodes_.push_back(index);
    } else {
      evaluate(index);
    }
  }
}

Operand RowEvaluator::row(Index y, Index z) {
  row_start_ = {row_start_[0], y, z};
  for (const std::size_t index : row_nodes_) evaluate(index);
  return operand(nodes_.size() - 1);
}

void RowEvaluator::evaluate(std::size_t index) {
  const Expression::Node& node = nodes_[index];
  std::vector<double>& values = values_[index];
  if (node.operation != nullptr) {
    Operands operands;
    for (int i = 0; i < node.operation->arity; ++i) operands[i] = operand(node.arguments[i]);
    node.operation->apply(operands, values.data(), std::ssize(values));
  } else if (node.variable) {
    for (Index column = 0; column < std::ssize(values); ++column)
      values[column] = variable_value(*node.variable, column);
  } else {
    values[0] = node.constant;
  }
}

double RowEvaluator::variable_value(Variable variable, Index column) const {
  if (variable == Variable::t) return time_;
  if (variable == Variable::cell) return static_cast<double>(global_index(row_start_, grid_.cells) + column);
  const int axis = static_cast<int>(variable);
  return grid_.coordinate(axis, row_start_[axis] + column, stagger_);
}

Operand RowEvaluator::operand(std::size_t index) const {
  return {values_[index].data(), values_[index].size() == 1};
}

}  // namespace halocline
