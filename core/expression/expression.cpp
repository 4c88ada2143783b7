#include "core/expression/expression.hpp"

#include <algorithm>

namespace halocline {

void Expression::Node::apply(const Operands& operands, double* results, Index count) const {
  if (operation != nullptr) return operation->apply(operands, results, count);
  for (Index i = 0; i < count; ++i) results[i] = (*function)(operands[0][i]);
}

bool Expression::Node::operator==(const Node& other) const {
  const bool same_function = function && other.function ? function->checksum() == other.function->checksum()
                                                        : function == other.function;
  return same_function && operation == other.operation && arguments == other.arguments &&
         variable == other.variable && constant == other.constant;
}

Expression::Expression(double constant) : nodes_(1) { nodes_[0].constant = constant; }

Expression::Expression(Variable variable) : nodes_(1) {
  nodes_[0].variable = variable;
  nodes_[0].inputs = {variable};
}

Expression::Expression(const Operation& operation, std::vector<Expression> arguments) {
  Node result;
  result.operation = &operation;
  finish(std::move(result), std::move(arguments));
}

Expression::Expression(std::shared_ptr<const DataFunction> function, Expression argument) {
  Node result;
  result.function = std::move(function);
  finish(std::move(result), {std::move(argument)});
}

/// Appends the arguments and then their result, or only its value if they are constant.
void Expression::finish(Node result, std::vector<Expression> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    result.arguments[i] = append(std::move(arguments[i].nodes_));
    result.inputs.merge(nodes_.back().inputs);
  }
  if (result.inputs.empty()) {
    Operands operands;
    for (std::size_t i = 0; i < nodes_.size(); ++i) operands[i] = {&nodes_[i].constant, true};
    Node folded;
    result.apply(operands, &folded.constant, 1);
    result = std::move(folded);
    nodes_.clear();
  }
  nodes_.push_back(std::move(result));
}

bool Expression::calls_data_of(Variable variable) const {
  return std::ranges::any_of(
      nodes_, [&](const Node& node) { return node.function && node.inputs.contains(variable); });
}

std::optional<double> Expression::constant() const {
  if (!nodes_.back().inputs.empty()) return {};
  return nodes_.back().constant;
}

/// A node's arguments, and theirs, lie directly before it.
Expression Expression::part(std::size_t node) const {
  std::size_t first = node;
  while (nodes_[first].arity() > 0) first = nodes_[first].arguments[0];
  Expression result;
  result.nodes_.clear();
  for (std::size_t index = first; index <= node; ++index) {
    Node& copy = result.nodes_.emplace_back(nodes_[index]);
    for (int i = 0; i < copy.arity(); ++i) copy.arguments[i] -= first;
  }
  return result;
}

std::vector<Expression> Expression::largest_parts(
    const std::function<bool(const Variables&)>& is_wanted) const {
  std::vector<Expression> found;
  const std::function<void(std::size_t)> search = [&](std::size_t index) {
    const Node& node = nodes_[index];
    if (is_wanted(node.inputs)) return found.push_back(part(index));
    for (int i = 0; i < node.arity(); ++i) search(node.arguments[i]);
  };
  search(nodes_.size() - 1);
  return found;
}

Expression Expression::substituted(const std::function<Expression(Variable)>& replacement) const {
  std::vector<Expression> stack;
  for (const Node& node : nodes_) {
    std::vector arguments(std::move_iterator(stack.end() - node.arity()), std::move_iterator(stack.end()));
    stack.resize(stack.size() - node.arity());
    if (node.operation != nullptr) {
      stack.emplace_back(*node.operation, std::move(arguments));
    } else if (node.function) {
      stack.emplace_back(node.function, std::move(arguments.front()));
    } else {
      stack.push_back(node.variable ? replacement(*node.variable) : Expression(node.constant));
    }
  }
  return stack.back();
}

std::size_t Expression::append(std::vector<Node> nodes) {
  if (nodes_.empty()) {
    nodes_ = std::move(nodes);
    return nodes_.size() - 1;
  }
  const std::size_t shift = nodes_.size();
  for (Node& node : nodes) {
    for (int i = 0; i < node.arity(); ++i) node.arguments[i] += shift;
    nodes_.push_back(std::move(node));
  }
  return nodes_.size() - 1;
}

}  // namespace halocline
