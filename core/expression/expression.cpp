#include "core/expression/expression.hpp"

namespace halocline {

Expression::Expression(double constant) : nodes_(1) { nodes_[0].constant = constant; }

Expression::Expression(Variable variable) : nodes_(1) {
  nodes_[0].variable = variable;
  nodes_[0].inputs = {variable};
}

Expression::Expression(const Operation& operation, std::vector<Expression> arguments) {
  Node result;
  result.operation = &operation;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    result.arguments[i] = append(std::move(arguments[i].nodes_));
    result.inputs.merge(nodes_.back().inputs);
  }
  if (result.inputs.empty()) {
    Operands operands;
    for (std::size_t i = 0; i < nodes_.size(); ++i) operands[i] = {&nodes_[i].constant, true};
    result = {};
    operation.apply(operands, &result.constant, 1);
    nodes_.clear();
  }
  nodes_.push_back(result);
}

std::optional<double> Expression::constant() const {
  if (!nodes_.back().inputs.empty()) return {};
  return nodes_.back().constant;
}

std::size_t Expression::append(std::vector<Node> nodes) {
  if (nodes_.empty()) {
    nodes_ = std::move(nodes);
    return nodes_.size() - 1;
  }
  const std::size_t shift = nodes_.size();
  for (Node node : nodes) {
    for (int i = 0; node.operation != nullptr && i < node.operation->arity; ++i) node.arguments[i] += shift;
    nodes_.push_back(node);
  }
  return nodes_.size() - 1;
}

}  // namespace halocline
