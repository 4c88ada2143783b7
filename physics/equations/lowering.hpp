// Turns a case's expressions into formulas.
#pragma once

#include <functional>

#include "core/expression/expression.hpp"
#include "core/gauss_rule.hpp"
#include "kernels/formula/value.hpp"

namespace halocline {

using formula::Value;

/// Where an expression is evaluated.
struct ExpressionSite {
  /// The value there of an expression of position alone, which the host evaluates.
  std::function<Value(const Expression&)> sample;
  std::function<Value(int)> field;
  int dimensions = 2;  ///< The axes along which such sites differ.
};

/// A step in time, and an instant that is given in its lengths from its middle.
struct StepTime {
  Value middle;
  Value length;
  Value offset;

  Value at(const Value& steps_from_middle) const { return formula::fma(steps_from_middle, length, middle); }
};

/// The formula of an expression at a site. It is NaN if a function that it needs is outside its domain, even
/// within a condition. Both arguments must outlive it.
class Lowering {
 public:
  Lowering(const Expression& expression, const ExpressionSite& site) : expression_(expression), site_(site) {}

  Value at(const Value& time) const { return of_node(expression_.nodes().size() - 1, time); }

  /// The expression's best straight line over a step, at the step's instant. Factors that depend on t alone
  /// take the longest Gauss rule, on the host. What mixes t with anything else takes `rule`.
  Value on_line(const StepTime& step, GaussRule rule) const {
    return on_line(expression_.nodes().size() - 1, step, rule);
  }

  /// The same for one of its nodes.
  Value of_node(std::size_t index, const Value& time) const;

 private:
  const Expression::Node& node(std::size_t index) const { return expression_.nodes()[index]; }
  Value on_line(std::size_t index, const StepTime& step, GaussRule rule) const;
  Value of_operation(const Expression::Node& own, const Value& time) const;
  Value of_condition(const Expression::Node& own, const std::vector<Value>& arguments) const;
  bool is_cheap(std::size_t index) const;
  bool varies_along_all_axes(const Variables& inputs) const;
  bool may_be_nan(std::size_t index) const;

  const Expression& expression_;
  const ExpressionSite& site_;
};

/// Whether a node is one of these operators or functions.
bool is_one_of(const Expression::Node& node, std::initializer_list<std::string_view> names);

}  // namespace halocline
