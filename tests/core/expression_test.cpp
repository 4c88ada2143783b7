#include <cmath>
#include <numbers>

#include "core/expression/parser.hpp"
#include "core/expression/row_evaluator.hpp"
#include "core/hashing.hpp"
#include "tests/support/errors.hpp"

namespace halocline::test {
namespace {

double value_of(std::string_view text) {
  return parse_expression(text, {{"D", 3}, {"sin", 5}}, {}).constant().value();
}

TEST(Expression, FollowsTheRulesOfArithmetic) {
  const std::vector<std::pair<std::string, double>> examples{{"1 + 2*3", 7},
                                                             {"1/2", 0.5},
                                                             {"-3^2", -9},
                                                             {"2^3^2", 512},
                                                             {"2**-1", 0.5},
                                                             {"2^-1*4", 2},
                                                             {"8/4/2", 1},
                                                             {"1-2-3", -4},
                                                             {"2*-D", -6},
                                                             {"1 < 2 and 2 <= 2", 1},
                                                             {"not 1 > 2 and 0", 0},
                                                             {"1 or 0 and 0", 1},
                                                             {"(1 == 1) + (1 != 1) + (2 >= 3)", 1},
                                                             {"if(D > 2, 10, 1/0)", 10},
                                                             {"sin + sin(0)", 5},
                                                             {"0100", 100},
                                                             {"1_000", 1000},
                                                             {"1d-3", 0.001},
                                                             {".5E+1", 5},
                                                             {"\u22122\u00A0*\u00A01e\u22121", -0.2}};
  for (const auto& [text, value] : examples) EXPECT_EQ(value_of(text), value) << text;
}

TEST(Expression, FunctionsHaveTheirKnownValues) {
  constexpr double pi = std::numbers::pi;
  const std::vector<std::pair<std::string, double>> examples{{"sin(pi/6)", 0.5},
                                                             {"cos(pi/3)", 0.5},
                                                             {"tan(pi/4)", 1},
                                                             {"asin(1)", pi / 2},
                                                             {"acos(-1)", pi},
                                                             {"atan(1)", pi / 4},
                                                             {"atan2(1, -1)", 3 * pi / 4},
                                                             {"sinh(log(2))", 0.75},
                                                             {"cosh(log(2))", 1.25},
                                                             {"tanh(log(2))", 0.6},
                                                             {"exp(1)", std::numbers::e},
                                                             {"log10(1000)", 3},
                                                             {"sqrt(9)", 3},
                                                             {"abs(-2)", 2},
                                                             {"min(2, 1)", 1},
                                                             {"max(2, 1)", 2},
                                                             {"floor(-1.5)", -2},
                                                             {"mod(-1, 3)", 2},
                                                             {"mod(7, 3)", 1},
                                                             {"hypot(3, 4)", 5},
                                                             {"erf(1)", 0.8427007929497149},
                                                             {"erfc(1)", 0.1572992070502851}};
  for (const auto& [text, value] : examples) EXPECT_NEAR(value_of(text), value, 1e-15) << text;
}

TEST(Expression, DoesNotHideANaN) {
  for (const char* text : {"min(0/0, 1)", "min(1, 0/0)", "max(0/0, 1)", "max(1, 0/0)", "if(0/0, 1, 2)"}) {
    EXPECT_TRUE(std::isnan(value_of(text))) << text;
  }
}

TEST(Expression, FaultsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> examples{{"", "at the end"},
                                                                  {"(1", "')'"},
                                                                  {"2 pi", "operator at character 3"},
                                                                  {"0,5", "decimal comma"},
                                                                  {"sqr(2)", "did you mean 'sqrt'"},
                                                                  {"d", "did you mean 'D'"},
                                                                  {"T", "'T'; the choices are"},
                                                                  {"cos", "write cos(...)"},
                                                                  {"D(1 + 2)", "write D*(...)"},
                                                                  {"x", "cannot be used here"},
                                                                  {"random(1)", "only a field"},
                                                                  {"min(1)", "2 arguments"},
                                                                  {"1 < 2 < 3", "do not chain"},
                                                                  {"1 $ 2", "unexpected '$'"},
                                                                  {"1e999", "range"},
                                                                  {std::string(300, '('), "nested"},
                                                                  {std::string(300, '-'), "nested"},
                                                                  {std::string(30000, '1'), "longer"}};
  for (const auto& example : examples) {
    EXPECT_THAT(refusal_of([&] { value_of(example.first); }), HasSubstr(example.second)) << example.first;
  }
}

TEST(RowEvaluator, GivesACellTheSameValueWhereverItsRowStarts) {
  const Grid grid{.cells = {37, 5, 1}, .size = {2, 3, 1}, .origin = {-1, 10, 0}};
  const Expression expression = parse_expression("sin(x)*exp(-y*t) + if(x < y/20, x*y, t) + random(7)", {},
                                                 {Variable::x, Variable::y, Variable::t, Variable::cell});
  for (const auto& [first, count] : {std::pair<Index, Index>{0, 37}, {3, 18}, {36, 1}}) {
    RowEvaluator evaluator(expression, grid, 0.25, first, count);
    for (Index j = 0; j < 5; ++j) {
      const Operand row = evaluator.row(j, 0);
      for (Index i = first; i < first + count; ++i) {
        const double x = -1 + (static_cast<double>(i) + 0.5) * (2.0 / 37);
        const double y = 10 + (static_cast<double>(j) + 0.5) * (3.0 / 5);
        EXPECT_EQ(row[i - first], std::sin(x) * std::exp(-y * 0.25) + (x < y / 20 ? x * y : 0.25) +
                                      uniform_random(7, 37 * j + i));
      }
    }
  }
}

TEST(Hashing, IsThePublishedSplitMix64) {
  EXPECT_EQ(split_mix(1234567, 0), 6457827717110365317U);
  EXPECT_EQ(split_mix(1234567, 1), 3203168211198807973U);
  EXPECT_EQ(split_mix(1234567, 4), 16408922859458223821U);
}

}  // namespace
}  // namespace halocline::test
