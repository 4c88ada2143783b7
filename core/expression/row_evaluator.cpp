#include "core/expression/row_evaluator.hpp"

namespace halocline {

RowEvaluator::RowEvaluator(const Expression& expression, Grid grid, double time, Index first_column,
                           Index columns, const Stagger& stagger, int axis)
    : nodes_(expression.nodes()),
      grid_(std::move(grid)),
      stagger_(stagger),
      time_(time),
      axis_(axis),
      row_start_(shifted({}, axis, first_column)) {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Variables& inputs = nodes_[index].inputs;
    const auto varies_along = [&](int any_axis) { return inputs.differs_along(any_axis % axis_count); };
    values_.emplace_back(varies_along(axis) ? columns : 1);
    if (varies_along(axis + 1) || varies_along(axis + 2)) {
      row_nodes_.push_back(index);
    } else {
      evaluate(index);
    }
  }
}

Operand RowEvaluator::row(Index first_index, Index second_index) {
  row_start_[(axis_ + 1) % axis_count] = first_index;
  row_start_[(axis_ + 2) % axis_count] = second_index;
  for (const std::size_t index : row_nodes_) evaluate(index);
  return operand(nodes_.size() - 1);
}

void RowEvaluator::evaluate(std::size_t index) {
  const Expression::Node& node = nodes_[index];
  std::vector<double>& values = values_[index];
  if (node.arity() > 0) {
    Operands operands;
    for (int i = 0; i < node.arity(); ++i) operands[i] = operand(node.arguments[i]);
    node.apply(operands, values.data(), std::ssize(values));
  } else if (node.variable) {
    evaluate_variable(*node.variable, values);
  } else {
    values[0] = node.constant;
  }
}

void RowEvaluator::evaluate_variable(Variable variable, std::span<double> values) const {
  if (variable == Variable::t) {
    values[0] = time_;
  } else if (variable == Variable::cell) {
    const Index first = global_index(row_start_, grid_.cells);
    const Index stride = global_index(shifted({}, axis_, 1), grid_.cells);
    for (Index column = 0; column < std::ssize(values); ++column)
      values[column] = static_cast<double>(first + column * stride);
  } else {
    const int axis = static_cast<int>(variable);
    for (Index column = 0; column < std::ssize(values); ++column)
      values[column] = grid_.coordinate(axis, row_start_[axis] + column, stagger_);
  }
}

Operand RowEvaluator::operand(std::size_t index) const {
  return {values_[index].data(), values_[index].size() == 1};
}

}  // namespace halocline
