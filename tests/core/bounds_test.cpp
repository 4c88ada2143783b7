#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "core/expression/bounds_evaluator.hpp"
#include "core/expression/parser.hpp"
#include "core/expression/point_evaluator.hpp"
#include "core/gauss_rule.hpp"

namespace halocline::test {
namespace {

Expression parsed(const std::string& text) {
  return parse_expression(text, {}, {Variable::x, Variable::t, Variable::cell});
}

ExpressionBounds over(const Expression& expression, Range times, Range x = {0, 0}) {
  Region region;
  region[Variable::t] = {times, times.width()};
  region[Variable::x] = {x};
  return BoundsEvaluator()(expression, region);
}

double at(const Expression& expression, double time, double x = 0) {
  const Point point{{x, 0, 0}};
  return PointEvaluator()(expression, {&point, 1}, time)[0];
}

/// Random formulas of t and x, from every function and operator.
class Formulas {
 public:
  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }

  std::string next(int depth) {
    if (depth == 0)
      return pick(4) == 0 ? "x" : fmt::format("({:.2f}*t + {:.2f})", uniform(-3, 3), uniform(-2, 2));
    constexpr std::array operators{"+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or"};
    if (pick(8) == 0) return fmt::format("({})^{}", next(depth - 1), static_cast<int>(pick(9)) - 3);
    if (pick(16) == 0) return fmt::format("({} {})", pick(2) == 0 ? "not" : "-", next(depth - 1));
    if (pick(3) == 0)
      return fmt::format("({} {} {})", next(depth - 1), operators.at(pick(operators.size())),
                         next(depth - 1));
    const Operation& function = named_functions()[pick(named_functions().size())];
    std::string arguments = next(depth - 1);
    for (int count = 1; count < function.arity; ++count)
      arguments += ", " + (pick(2) == 0 ? next(depth - 1) : "0.7");
    return fmt::format("{}({})", function.name, arguments);
  }

 private:
  std::size_t pick(std::size_t count) { return engine_() % count; }

  std::mt19937_64 engine_{13};
};

double mean_by(GaussRule rule, const Expression& expression, const Range& times, double x) {
  double mean = 0;
  for (const GaussPoint& point : rule)
    mean += point.weight * at(expression, std::lerp(times.lowest, times.highest, 0.5 + point.offset), x);
  return mean;
}

TEST(Bounds, ContainEveryValueAndEveryChange) {
  Formulas formulas;
  for (int trial = 0; trial < 20000; ++trial) {
    const std::string text = formulas.next(1 + trial % 3);
    const Expression expression = parsed(text);
    const double start = formulas.uniform(0, 3);
    const Range times{start, start + std::pow(10, formulas.uniform(-3, 0.5))};
    const ExpressionBounds bounds = over(expression, times, {-0.3, 0.4});
    const double slack = 1e-9 * std::max(bounds.range.magnitude(), 1.0);
    const double x = formulas.uniform(-0.3, 0.4);
    const double first = at(expression, formulas.uniform(times.lowest, times.highest), x);
    const double second = at(expression, formulas.uniform(times.lowest, times.highest), x);
    if (!std::isfinite(first + second)) continue;
    ASSERT_GE(first, bounds.range.lowest - slack) << text;
    ASSERT_LE(first, bounds.range.highest + slack) << text;
    ASSERT_LE(std::abs(first - second), bounds.rate + 1e-9 * std::max(std::abs(first), 1.0)) << text;
  }
}

TEST(Bounds, ChooseARuleThatGetsTheMeanRight) {
  constexpr int parts = 16;
  Formulas formulas;
  int checked = 0;
  for (int trial = 0; trial < 30000; ++trial) {
    const std::string text = formulas.next(1 + trial % 3);
    const Expression expression = parsed(text);
    const double start = formulas.uniform(0, 3);
    const Range times{start, start + std::pow(10, formulas.uniform(-6, 0.5))};
    const ExpressionBounds bounds = over(expression, times, {0.3, 0.3});
    if (bounds.roughness > most_roughness || !bounds.varies()) continue;
    double fine = 0;
    for (int part = 0; part < parts; ++part) {
      const double from = times.lowest + part * times.width() / parts;
      fine +=
          mean_by(gauss_rule(most_roughness), expression, {from, from + times.width() / parts}, 0.3) / parts;
    }
    if (!std::isfinite(fine)) continue;
    ASSERT_NEAR(mean_by(gauss_rule(bounds.roughness), expression, times, 0.3), fine,
                1e-7 * std::max(bounds.range.magnitude(), 1.0))
        << text;
    ++checked;
  }
  EXPECT_GT(checked, 8000);
}

TEST(Bounds, TellLinearFromSmoothFromSwitching) {
  EXPECT_EQ(over(parsed("302 + 9*t*x"), {0, 1}, {1, 2}).roughness, 0);
  EXPECT_EQ(over(parsed("mod(t, 1)"), {3.1, 3.9}).roughness, 0);
  EXPECT_NEAR(over(parsed("sin(3*t)"), {0, 0.1}).roughness, 0.3, 1e-15);
  EXPECT_FALSE(over(parsed("exp(-((t - 5)/1e-3)^2) + (t > 9)"), {0, 4}).varies());
  for (const char* text :
       {"t > 0.3 and t < 0.3 + 1e-12", "abs(t - 0.3)", "1/(t - 0.3)", "floor(2*t)", "min(t, 0.3)"})
    EXPECT_TRUE(over(parsed(text), {0, 1}).switches()) << text;
}

TEST(Bounds, KnowThatTwoUsesOfTheTimeAreTheSame) {
  EXPECT_TRUE(over(parsed("t - 0.99*t > 0.004"), {0, 0.3999}).is_zero());
  EXPECT_TRUE(over(parsed("sin(t) > sin(t)"), {1, 1.2}).is_zero());
  EXPECT_FALSE(over(parsed("max(1 - t, exp(-t))"), {0.1, 0.15}).switches());
}

TEST(Bounds, NameTheVariablesOfASwitch) {
  EXPECT_EQ(over(parsed("sin(x + t) * (t < 0.5)"), {0, 1}, {0, 1}).rough_in, Variables{Variable::t});
  EXPECT_EQ(over(parsed("x < t"), {0, 1}, {0, 1}).rough_in, (Variables{Variable::x, Variable::t}));
}

TEST(Bounds, LeadToANarrowPulse) {
  for (const char* text : {"300 + (t > 7 and t < 7.00001)", "300 + exp(-((t - 7)/1e-5)^2)"})
    EXPECT_GT(at(parsed(text), time_of_greatest_change(parsed(text), {}, 10)), 300.9) << text;
}

TEST(GaussRule, IsExactForPolynomialsOfItsDegree) {
  for (const int points : {1, 2, 3, 5, 8}) {
    const GaussRule rule = gauss_rule(0, points);
    ASSERT_EQ(std::ssize(rule), points);
    for (int degree = 0; degree < 2 * points; ++degree)
      EXPECT_NEAR(mean_by(rule, parsed(fmt::format("t^{}", degree)), {0, 1}, 0), 1.0 / (degree + 1), 1e-15);
    double slope = 0;
    for (const GaussPoint& point : rule) slope += point.slope_weight * (5 + 3 * point.offset);
    EXPECT_NEAR(slope, points > 1 ? 3 : 0, 1e-14);
  }
}

}  // namespace
}  // namespace halocline::test
