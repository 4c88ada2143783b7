#include "core/expression/bounds_evaluator.hpp"

#include <algorithm>

namespace halocline {

ExpressionBounds BoundsEvaluator::operator()(const Expression& expression, const Region& region,
                                             std::span<const Bounds> fields) {
  const Bounds& time = region[Variable::t];
  const bool is_one_stride = time.varies() && time.rate == time.range.width();
  of_nodes_.clear();
  for (const Expression::Node& node : expression.nodes()) {
    if (node.arity() > 0) {
      of_nodes_.push_back(of_operation(node));
    } else if (const std::optional<int> field = node.variable ? field_of(*node.variable) : std::nullopt) {
      of_nodes_.push_back({fields[*field], {}});
    } else {
      of_nodes_.push_back({node.variable ? region[*node.variable] : Bounds::of(node.constant), {}});
    }
    Bounds& added = of_nodes_.back();
    if (is_one_stride && (added.is_point() || node.variable == Variable::t))
      added.samples = {added.range.lowest,
                       added.is_point() ? added.range.lowest : added.range.lowest + time.rate / 2,
                       added.range.highest};
  }
  return of_nodes_.back();
}

ExpressionBounds BoundsEvaluator::of_operation(const Expression::Node& node) const {
  const std::span arguments(node.arguments.data(), node.arity());
  if (std::ranges::all_of(arguments, [&](std::size_t index) { return of_nodes_[index].is_point(); }))
    return {Bounds::of(at_lowest(node)), {}};

  const auto& [first, second, third] = node.arguments;
  ExpressionBounds result{node.function
                              ? node.function->over(of_nodes_[first])
                              : node.operation->bound(of_nodes_[first], of_nodes_[second], of_nodes_[third]),
                          {}};
  const bool takes_nan =
      std::ranges::any_of(arguments, [&](std::size_t index) { return of_nodes_[index].may_be_nan(); });
  if (takes_nan && std::isnan(at_lowest(node))) result.range = Bounds::whole_line;
  result.samples = result.varies() && !result.switches() ? samples_of(node) : std::nullopt;
  result.range = bounds::sharpen(result).range;
  // A value that cannot change is smooth however rough its arguments are, as in the far tail of a peak.
  if (result.is_point() || !result.varies()) return {{result.range}, {}};
  for (const std::size_t index : arguments) {
    if (2 * of_nodes_[index].roughness >= result.roughness) result.rough_in.merge(of_nodes_[index].rough_in);
  }
  if (result.rough_in.empty() && result.roughness > 0) result.rough_in = node.inputs;
  if (result.switches()) result.likely_switch = likely_switch_of(node);
  return result;
}

/// A table's switch is foreseen only if its argument is linear in time.
std::optional<double> BoundsEvaluator::likely_switch_of(const Expression::Node& node) const {
  if (const Bounds& argument = of_nodes_[node.arguments[0]];
      node.function && argument.samples && argument.roughness == 0) {
    const double from = argument.samples->front();
    const double to = argument.samples->back();
    const std::optional<double> at = node.function->first_switch(from, to);
    return at ? std::optional((*at - from) / (to - from)) : std::nullopt;
  }
  std::optional<double> earliest;
  for (int i = 0; i < node.arity(); ++i) {
    const std::optional<double>& share = of_nodes_[node.arguments[i]].likely_switch;
    if (share && (!earliest || share < earliest)) earliest = share;
  }
  return earliest;
}

std::optional<std::array<double, 3>> BoundsEvaluator::samples_of(const Expression::Node& node) const {
  Operands operands;
  for (int i = 0; i < node.arity(); ++i) {
    const auto& samples = of_nodes_[node.arguments[i]].samples;
    if (!samples) return {};
    operands.at(i) = {samples->data()};
  }
  std::array<double, 3> results{};
  node.apply(operands, results.data(), std::ssize(results));
  return results;
}

/// An operation's result with each argument at its lowest value, or at NaN if it may be that.
double BoundsEvaluator::at_lowest(const Expression::Node& node) const {
  std::array<double, 3> values{};
  Operands operands;
  for (int i = 0; i < node.arity(); ++i) {
    const Bounds& argument = of_nodes_[node.arguments[i]];
    values[i] = argument.may_be_nan() ? std::nan("") : argument.range.lowest;
    operands[i] = {&values[i], true};
  }
  double result = 0;
  node.apply(operands, &result, 1);
  return result;
}

std::optional<int> axis_to_halve(const Box& box, const Variables& inputs) {
  std::optional<int> longest;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (inputs.differs_along(axis) && box.extent(axis) > (longest ? box.extent(*longest) : 1)) longest = axis;
  }
  return longest;
}

std::vector<Expression> functions_of_time_in(const Expression& expression) {
  return expression.largest_parts([](const Variables& inputs) { return inputs == Variables{Variable::t}; });
}

double time_of_greatest_change(const Expression& expression, Region region, double end) {
  constexpr int halvings = 40;
  BoundsEvaluator bounds_of;
  for (const Variable variable : {Variable::x, Variable::y, Variable::z}) region[variable].rate = 0;
  region[Variable::t] = {};
  const Range at_start = bounds_of(expression, region).range;
  // Of two halves that reach equally far, the smoother is further inside the pulse.
  const auto promise = [&](const Range& times) {
    region[Variable::t] = {times, times.width()};
    const Bounds bounds = bounds_of(expression, region);
    return std::pair(std::max(bounds.range.highest - at_start.highest, at_start.lowest - bounds.range.lowest),
                     -bounds.roughness);
  };
  Range times{0, end};
  for (int count = 0; count < halvings; ++count) {
    const double middle = times.lowest + times.width() / 2;
    const std::array halves{Range{times.lowest, middle}, Range{middle, times.highest}};
    times = std::ranges::max(halves, {}, promise);
    if (-promise(times).second < 0.1 && times.width() < end / 64) break;
  }
  return times.lowest + times.width() / 2;
}

}  // namespace halocline
