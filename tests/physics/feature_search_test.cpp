#include "physics/feature_search.hpp"

#include <gtest/gtest.h>

#include "core/expression/parser.hpp"

namespace halocline::test {
namespace {

using Kind = UnseenFeature::Kind;
using enum Quantity;

std::optional<UnseenFeature> search(const std::string& text, Quantity quantity, const Index3& cells,
                                    bool walled = true) {
  const Grid grid{.dimensions = cells[2] > 1 ? 3 : 2,
                  .cells = cells,
                  .walled = {walled, walled && cells[1] > 1, walled && cells[2] > 1}};
  return find_unseen_feature(
      parse_expression(text, {}, {Variable::x, Variable::y, Variable::z, Variable::cell}), quantity,
      Lattice(grid, {}));
}

struct Example {
  std::string text;
  Quantity quantity = value;
  Index3 cells{20, 20, 1};
  Kind kind = Kind::missed;
};

TEST(FeatureSearch, FindsWhatTheGridCannotSee) {
  const std::vector<Example> examples{
      {"hypot(x - 0.5, y - 0.5) < 0.02", density},
      {"hypot(x - 0.31, y - 0.77) < 1e-6", density},
      {"(hypot(x - 0.2, y - 0.2) < 0.15) + (hypot(x - 0.7, y - 0.7) < 0.01)", density},
      {"hypot(x, y) < 0.01", density},
      {"exp(-((x - 0.5)^2 + (y - 0.5)^2)/0.01^2)", density},
      {"exp(-x/1e-3)", density},
      {"300 + (abs(x - 0.5) < 0.01)"},
      {"sin(40*pi*x)"},
      {"if(abs(x - 0.5) < 0.01, 0.01, 1)", property, {20, 1, 1}},
      {"if(abs(x - 0.5) < 1e-6, 0, 1)", property},
      {"if(x < 0.499, 1, if(x < 0.501, 0.1, 400))", property},
      {"if(x < 0.002, 0.01, 1)", property},
      {"if(mod(x, 0.1) < 0.01, 400, 1)", property},
      {"if(abs(hypot(x - 0.5, y - 0.5) - 0.3) < 1e-4, 0.01, 1)", property},
      {"1 - 0.99*exp(-((x - 0.5)/0.005)^2)", property},
      {"if(abs(y - 0.5) < 1e-5 or x < 0.3, 0, 1)", property, {16384, 16384, 1}},
      {"if(abs(z - 0.5) < 1e-4 or hypot(hypot(x - 0.5, y - 0.5), z - 0.2) < 0.15, 0, 1)",
       property,
       {512, 512, 512}},
      {"if(abs(y - 0.5) > 0.05 or abs(x - 0.5) < 0.003, 400, 0.3)", property, {64, 64, 1}},
      {"if(abs(y - 0.5) < 0.05 and abs(x - 0.5) > 0.003, 400, 0.03)", property, {64, 64, 1}},
      {"if(y < 0.2 or (mod(x, 0.125) < 0.003 and y < 0.3), 200, 0.03)", property, {64, 64, 1}},
      {"abs(z - 0.5) > 0.1 or hypot(x - 0.5, y - 0.5) < 0.005", property, {32, 32, 32}},
      {"(x < 0.4) + (hypot(x - 0.55, y - 0.5) < 0.01)", density},
      {"if(abs(x - 0.525) < 0.005, 0.01, 1)", property, {20, 1, 1}, Kind::magnified},
      {"exp(-((x - 0.525)^2 + (y - 0.525)^2)/0.01^2)", density, {20, 20, 1}, Kind::magnified},
      {"hypot(x - 0.5, y - 0.5) < 0.04", density, {20, 20, 1}, Kind::wrong_amount},
  };
  for (const Example& example : examples) {
    const std::optional<UnseenFeature> feature = search(example.text, example.quantity, example.cells);
    EXPECT_TRUE(feature && feature->kind == example.kind) << example.text;
  }
}

TEST(FeatureSearch, SaysWhere) {
  const UnseenFeature spot = search("hypot(x - 0.31, y - 0.77) < 1e-4", density, {20, 20, 1}).value();
  EXPECT_LT(std::hypot(spot.position[0] - 0.31, spot.position[1] - 0.77), 1e-4);
  EXPECT_NEAR(search("hypot(x - 0.5, y - 0.5) < 0.04", density, {20, 20, 1}).value().ratio, 1.99, 0.05);
}

TEST(FeatureSearch, PassesWhatTheGridResolvesAtAnySize) {
  const std::vector<std::string> fields{
      "1 + 9*(hypot(x - 0.5, y - 0.5) < 0.21)",
      "1 + 99*(hypot(x - 0.5, y - 0.5) < 0.5)",
      "1 + (abs(x - 0.5) + abs(y - 0.5) < 0.3)",
      "1 + (abs(y - 0.5) < 0.3*(0.9 - x))",
      "0.01 + (hypot(x - 0.25, y - 0.5) < 0.25 or hypot(x - 0.75, y - 0.5) < 0.25)",
      "(x < 0.5) + 2*(x >= 0.5)",
      "x*(x < 0.52)",
      "abs(x - 0.5)",
      "hypot(x - 0.5, y - 0.5)",
      "x",
      "y^(1/7)",
      "sqrt(x)*sqrt(1 - x)",
      "-log(y)",
      "exp(-((x - 0.3)^2 + (y - 0.4)^2)/0.08^2)",
      "exp(-8*x)",
      "2 + sin(8*pi*x)*cos(6*pi*y)",
      "2 + tanh((x - 0.5)/1e-4)",
      "4 + atan2(y - 0.5, x - 0.5)",
      "1 + mod(floor(4*x) + floor(4*y), 2)",
      "random(1)*(random(2) > 0.3)*(x < 0.7)",
  };
  for (const std::string& text : fields) {
    for (const Index count : {20, 33, 64, 250, 1024}) {
      for (const Quantity quantity : {value, property, density})
        EXPECT_FALSE(search(text, quantity, {count, count + 3, 1}))
            << text << " on " << count << " as " << static_cast<int>(quantity);
    }
  }
}

TEST(FeatureSearch, PassesLayersOfOneWholeCellAndShapesThatWrapAround) {
  EXPECT_FALSE(search("mod(floor(41*y), 2)", property, {41, 41, 1}));
  EXPECT_FALSE(search("(x < 0.5) + 2*(x > 0.5)", property, {20, 1, 1}));
  EXPECT_TRUE(search("(x < 0.5) + 2*(x > 0.5)", property, {21, 1, 1}))
      << "a cell's centre falls into the seam";
  EXPECT_FALSE(search("hypot(hypot(x - 0.5, y - 0.5), z - 0.5) < 0.5", property, {48, 48, 48}));
  EXPECT_FALSE(search("x < 0.05", density, {20, 1, 1}));
  EXPECT_FALSE(search("x < 0.01 or x > 0.7", property, {20, 1, 1}, false));
  EXPECT_TRUE(search("x < 0.01 or x > 0.7", property, {20, 1, 1}, true));
  EXPECT_FALSE(
      search("sin(6*x)*cos(6*y) + sin(6*y)*cos(6*z) + sin(6*z)*cos(6*x) > 0.2", property, {64, 64, 64}));
}

}  // namespace
}  // namespace halocline::test
