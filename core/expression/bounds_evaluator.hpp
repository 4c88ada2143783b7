#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/expression/bounds.hpp"
#include "core/expression/expression.hpp"

namespace halocline {

/// A region of space and time, with a stride: for each variable, its range and how far a stride moves it.
class Region {
 public:
  Bounds& operator[](Variable variable) { return variables_[static_cast<std::size_t>(variable)]; }
  const Bounds& operator[](Variable variable) const { return variables_[static_cast<std::size_t>(variable)]; }

 private:
  std::array<Bounds, variable_count> variables_{};
};

struct ExpressionBounds : Bounds {
  /// The variables of the parts that make the expression as rough as it is. In y * (t < 1), that is t alone.
  Variables rough_in;

  /// If the region is a single stride in time, a share of it at which a table is likely to switch first.
  std::optional<double> likely_switch{};
};

/// Bounds expressions over regions. It keeps its scratch memory from call to call.
class BoundsEvaluator {
 public:
  /// `fields` is needed only if the expression depends on them.
  ExpressionBounds operator()(const Expression& expression, const Region& region,
                              std::span<const Bounds> fields = {});

 private:
  ExpressionBounds of_operation(const Expression::Node& node) const;
  std::optional<std::array<double, 3>> samples_of(const Expression::Node& node) const;
  std::optional<double> likely_switch_of(const Expression::Node& node) const;
  double at_lowest(const Expression::Node& node) const;

  std::vector<ExpressionBounds> of_nodes_;
};

/// The longest of a box's axes along which a value with these inputs may differ. Empty if none has two cells.
std::optional<int> axis_to_halve(const Box& box, const Variables& inputs);

/// The largest parts of an expression that depend on t alone.
std::vector<Expression> functions_of_time_in(const Expression& expression);

/// A time between 0 and `end` at which an expression is far from its values at t = 0, such as the top of a
/// pulse. The region's own times are ignored.
double time_of_greatest_change(const Expression& expression, Region region, double end);

}  // namespace halocline
