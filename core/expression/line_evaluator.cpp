#include "core/expression/line_evaluator.hpp"

#include <algorithm>

namespace halocline {
namespace {

/// How a value depends on t. Each form includes those before it.
enum class FormInTime { constant, straight, linear_in_tables, other };

FormInTime form_in_time(const Expression::Node& node, std::span<const FormInTime> of_nodes) {
  using enum FormInTime;
  if (!node.inputs.contains(Variable::t)) return constant;
  if (node.variable) return straight;
  std::array<FormInTime, 3> forms{};
  for (int i = 0; i < node.arity(); ++i) forms[i] = of_nodes[node.arguments[i]];
  if (node.function) {
    const bool is_table = dynamic_cast<const LinearTable*>(node.function.get()) != nullptr;
    return is_table && forms[0] == straight ? linear_in_tables : other;
  }
  const std::string_view name = node.operation->name;
  const bool is_linear = name == "+" || name == "-" || name == "negate" ||
                         ((name == "*" || name == "if") && forms[0] == constant) ||
                         ((name == "*" || name == "/") && forms[1] == constant);
  return is_linear ? std::ranges::max(forms) : other;
}

}  // namespace

bool LineEvaluator::can_evaluate(const Expression& expression) {
  if (!expression.calls_data_of(Variable::t)) return false;
  std::vector<FormInTime> forms;
  for (const Expression::Node& node : expression.nodes()) forms.push_back(form_in_time(node, forms));
  return forms.back() == FormInTime::linear_in_tables;
}

void LineEvaluator::prepare(const Expression& expression, std::span<const Point> points) {
  nodes_ = expression.nodes();
  values_.resize(nodes_.size());
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Expression::Node& node = nodes_[index];
    const std::size_t count = node.inputs.contains_position() ? points.size() : 1;
    std::vector<double>& first = values_[index][at_start];
    first.assign(count, node.constant);
    if (node.inputs.contains(Variable::t)) {
      values_[index][at_middle].resize(count);
      values_[index][at_end].resize(count);
    } else if (node.arity() > 0) {
      apply(index, at_start);
    } else if (node.variable) {
      std::ranges::transform(points, first.begin(),
                             [&](const Point& point) { return point[*node.variable]; });
    }
  }
}

void LineEvaluator::evaluate(double start, double end) {
  const std::array times{start, start + (end - start) / 2, end};
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Expression::Node& node = nodes_[index];
    if (!node.inputs.contains(Variable::t)) continue;
    if (node.function) {
      fit_table(index);
    } else if (node.variable) {
      for (const Moment moment : {at_start, at_middle, at_end}) values_[index][moment][0] = times[moment];
    } else {
      for (const Moment moment : {at_start, at_middle, at_end}) apply(index, moment);
    }
  }
}

LinearTable::Line LineEvaluator::line(Index point) const {
  const std::size_t last = nodes_.size() - 1;
  return {operand(last, at_middle)[point], operand(last, at_end)[point] - operand(last, at_start)[point]};
}

void LineEvaluator::apply(std::size_t index, Moment moment) {
  const Expression::Node& node = nodes_[index];
  Operands operands;
  for (int i = 0; i < node.arity(); ++i) operands.at(i) = operand(node.arguments[i], moment);
  node.apply(operands, values_[index][moment].data(), std::ssize(values_[index][moment]));
}

void LineEvaluator::fit_table(std::size_t index) {
  const auto& table = static_cast<const LinearTable&>(*nodes_[index].function);
  const Operand from = operand(nodes_[index].arguments[0], at_start);
  const Operand to = operand(nodes_[index].arguments[0], at_end);
  auto& [starts, middles, ends] = values_[index];
  for (Index i = 0; i < std::ssize(starts); ++i) {
    const auto [mean, rise] = table.line(from[i], to[i]);
    starts[i] = mean - rise / 2;
    middles[i] = mean;
    ends[i] = mean + rise / 2;
  }
}

Operand LineEvaluator::operand(std::size_t index, Moment moment) const {
  const Variables& inputs = nodes_[index].inputs;
  return {values_[index][inputs.contains(Variable::t) ? moment : at_start].data(),
          !inputs.contains_position()};
}

}  // namespace halocline
