#include "core/expression/bounds_evaluator.hpp"

#include <algorithm>

namespace halocline {

ExpressionBounds BoundsEvaluator::operator()(const Expression& expression, const Region& region) {
  of_nodes_.clear();
  for (const Expression::Node& node : expression.nodes()) {
    if (node.operation != nullptr) {
      of_nodes_.push_back(of_operation(node));
    } else {
      of_nodes_.push_back({node.variable ? region[*node.variable] : Bounds::of(node.constant), {}});
    }
  }
  return of_nodes_.back();
}

ExpressionBounds BoundsEvaluator::of_operation(const Expression::Node& node) const {
  const std::span arguments(node.arguments.data(), node.operation->arity);
  if (std::ranges::all_of(arguments, [&](std::size_t index) { return of_nodes_[index].is_point(); })) {
    Operands operands;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      operands[i] = {&of_nodes_[arguments[i]].range.lowest, true};
    double value = 0;
    node.operation->apply(operands, &value, 1);
    return {Bounds::of(value), {}};
  }

  const auto& [first, second, third] = node.arguments;
  ExpressionBounds result{node.operation->bound(of_nodes_[first], of_nodes_[second], of_nodes_[third]), {}};
  // A value that cannot change is smooth however rough its arguments are, as in the far tail of a peak.
  if (result.is_point() || !result.varies()) return {{result.range}, {}};
  for (const std::size_t index : arguments) {
    if (2 * of_nodes_[index].roughness >= result.roughness) result.rough_in.merge(of_nodes_[index].rough_in);
  }
  if (result.rough_in.empty() && result.roughness > 0) result.rough_in = node.inputs;
  return result;
}

}  // namespace halocline
