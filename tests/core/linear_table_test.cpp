#include "core/expression/linear_table.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/expression/bounds_evaluator.hpp"
#include "core/expression/line_evaluator.hpp"
#include "core/expression/parser.hpp"
#include "core/expression/row_evaluator.hpp"

namespace halocline {
namespace {

using TableRows = std::vector<TableRow>;

/// A ramp, a jump at 2, and a fall.
TableRows ramp_and_jump() { return {{0, 1}, {2, 5}, {2, 9}, {6, 1}}; }

Expression with_table(std::string_view text, const TableRows& rows = ramp_and_jump()) {
  const auto table = std::make_shared<const LinearTable>(rows);
  const auto call = [&](Expression argument) { return Expression(table, std::move(argument)); };
  return parse_expression(text, {}, {Variable::x, Variable::t}, {{"q", call}});
}

/// Every tenth row or so is a jump.
TableRows random_table_rows(std::size_t count, std::mt19937_64& generator) {
  std::uniform_real_distribution<double> uniform(0, 1);
  TableRows rows{{0, uniform(generator)}};
  while (rows.size() < count) {
    const bool jumps = rows.size() % 2 == 1 && uniform(generator) < 0.2;
    rows.push_back({rows.back().argument + (jumps ? 0 : uniform(generator)), uniform(generator) - 0.5});
  }
  return rows;
}

/// What a table is over an interval, from Simpson's rule between all its rows.
struct TableByRows {
  double mean = 0;
  double rise = 0;
  Range range;

  TableByRows(const TableRows& rows, double from, double to) {
    const LinearTable table(rows);
    std::vector cuts{from};
    for (const TableRow& row : rows) {
      if (row.argument > cuts.back() && row.argument < to) cuts.push_back(row.argument);
    }
    cuts.push_back(to);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const double share = (cuts[i] - cuts[i - 1]) / (to - from) / 6;
      for (const auto& [at, weight] : {std::pair{cuts[i - 1], share},
                                       {(cuts[i - 1] + cuts[i]) / 2, 4 * share},
                                       {std::nextafter(cuts[i], from), share}}) {
        mean += weight * table(at);
        rise += 12 * weight * table(at) * ((at - from) / (to - from) - 0.5);
        range.add(table(at));
      }
    }
  }
};

TEST(LinearTable, IsLinearBetweenRowsAndLevelBeyond) {
  const LinearTable table(ramp_and_jump());
  for (const auto& [argument, value] :
       TableRows{{-Bounds::infinity, 1}, {0, 1}, {0.5, 2}, {2, 9}, {5, 3}, {6, 1}, {1e9, 1}})
    EXPECT_EQ(table(argument), value) << argument;
  EXPECT_TRUE(std::isnan(table(std::nan(""))));
  EXPECT_EQ(LinearTable({{3, 7}})(-1), 7);
}

TEST(LinearTable, TheChecksumFollowsTheFunction) {
  const TableRows rows = ramp_and_jump();
  EXPECT_EQ(LinearTable({rows.rbegin(), rows.rend()}).checksum(), LinearTable(rows).checksum());
  EXPECT_NE(LinearTable({{0, 1}, {2, 3}}).checksum(), LinearTable({{0, 3}, {2, 1}}).checksum());
  EXPECT_EQ(with_table("q(t)"), with_table("q(t)"));
  EXPECT_NE(with_table("q(t)"), with_table("q(t)", {{0, 1}}));
}

TEST(LinearTable, TheFaultIsInTheRowThatBreaksTheOrder) {
  EXPECT_FALSE(find_table_fault(ramp_and_jump()));
  EXPECT_EQ(find_table_fault(TableRows{{22, 0}, {23, 0}, {24, 0}, {0, 0}, {1, 0}}).value().row, 3);
  EXPECT_EQ(find_table_fault(TableRows{{3, 0}, {2, 0}, {1, 0}, {5, 0}}).value().row, 3);
  EXPECT_EQ(find_table_fault(TableRows{{0, 0}, {1, 0}, {1, 1}, {1, 2}}).value().row, 3);
  EXPECT_EQ(find_table_fault(TableRows{{0, 0}, {1, 1e301}}).value().row, 1);
}

TEST(LinearTable, RangesAndLinesAreThoseOfTheRows) {
  std::mt19937_64 generator(1);
  for (const std::size_t count : {1, 2, 8, 9, 10, 17, 41, 100, 333}) {
    const TableRows rows = random_table_rows(count, generator);
    const LinearTable table(rows);
    std::uniform_real_distribution<double> anywhere(-1, rows.back().argument + 1);
    for (int trial = 0; trial < 100; ++trial) {
      const double one = trial % 2 == 0 ? anywhere(generator) : rows[generator() % count].argument;
      const auto [from, to] = std::minmax({one, anywhere(generator)});
      SCOPED_TRACE(testing::Message() << count << " rows, from " << from << " to " << to);
      TableByRows expected(rows, from, to);
      const double room =
          std::min(expected.range.highest - expected.mean, expected.mean - expected.range.lowest);
      EXPECT_NEAR(table.line(from, to).mean, expected.mean, 1e-10);
      EXPECT_NEAR(table.line(from, to).rise, std::max(std::min(expected.rise, 2 * room), -2 * room), 1e-10);
      EXPECT_EQ(table.line(to, from).rise, -table.line(from, to).rise);
      expected.range.add(table(to));
      EXPECT_NEAR(table.over({{from, to}}).range.lowest, expected.range.lowest, 1e-10);
      EXPECT_NEAR(table.over({{from, to}}).range.highest, expected.range.highest, 1e-10);
    }
  }
}

TEST(LinearTable, AGreatPeakDoesNotSpoilTheMeansAfterIt) {
  TableRows rows{{0, 1e30}};
  for (int row = 1; row <= 100; ++row)
    rows.push_back({static_cast<double>(row), static_cast<double>(row % 2)});
  EXPECT_NEAR(LinearTable(rows).line(1, 99).mean, 0.5, 1e-15);
}

TEST(LinearTable, BoundsShowKinksAndJumps) {
  const LinearTable table(ramp_and_jump());
  const Bounds straight = table.over({{2, 6}, 0.5});
  EXPECT_EQ(straight.rate, 1);
  EXPECT_EQ(straight.roughness, 0);
  const Bounds kinked = table.over({{5, 7}, 0.5});
  EXPECT_EQ(kinked.rate, 1);
  EXPECT_TRUE(kinked.switches());
  EXPECT_EQ(table.over({{1, 3}, 0.5}).rate, Bounds::infinity);
  EXPECT_EQ(table.over({{1, 2}, 0.5}).rate, Bounds::infinity);
  EXPECT_FALSE(table.over({{6, 9}, 0.5}).varies());
  EXPECT_FALSE(table.over({{1, 3}, 0}).switches());
  EXPECT_EQ(table.over({Bounds::whole_line, 1}).range.width(), 8);
}

TEST(LinearTable, EveryEvaluatorCallsIt) {
  EXPECT_EQ(with_table("2*q(1)").constant(), 6);
  const Expression expression = with_table("q(x + t) - q(t)");
  const Grid grid{.dimensions = 2, .cells = {2, 1, 1}, .size = {2, 1, 1}};
  EXPECT_EQ(RowEvaluator(expression, grid, 1, 0, 2).row(0, 0)[1], 5);
  const Point point{{1.5, 0, 0}};
  EXPECT_EQ(PointEvaluator()(expression, {&point, 1}, 1)[0], 5);
  Region region;
  region[Variable::t] = {{0, 4}, 4};
  EXPECT_EQ(BoundsEvaluator()(with_table("3*q(7 - t)"), region).range.highest, 21);
  EXPECT_EQ(BoundsEvaluator()(with_table("3*q(7 - t)"), region).likely_switch, 0.25);
  EXPECT_TRUE(BoundsEvaluator()(with_table("q(sqrt(t - 1))"), region).may_be_nan());
}

TEST(LineEvaluator, TakesOnlyWhatIsLinearInTables) {
  for (const char* text : {"q(t)", "t - 2*q(t/3 - x)*sin(x)/x", "if(x < 1, q(t), -q(2*t)) * q(x)"})
    EXPECT_TRUE(LineEvaluator::can_evaluate(with_table(text))) << text;
  for (const char* text :
       {"t*q(x)", "t*q(t)", "1/q(t)", "q(t)^2", "q(t*t)", "q(q(t))", "q(t) + sin(t)", "if(t, q(t), 0)"})
    EXPECT_FALSE(LineEvaluator::can_evaluate(with_table(text))) << text;
}

TEST(LineEvaluator, EachPointHasItsOwnLine) {
  const Expression expression = with_table("t + x*q(t - x)");
  const std::array points{Point{{1, 0, 0}}, Point{{3, 0, 0}}};
  LineEvaluator evaluator;
  evaluator.prepare(expression, points);
  evaluator.evaluate(1, 5);
  EXPECT_DOUBLE_EQ(evaluator.line(0).mean, 3 + 5);
  EXPECT_DOUBLE_EQ(evaluator.line(0).rise, 4 + 6);
  EXPECT_DOUBLE_EQ(evaluator.line(1).mean, 3 + 3 * 2);
}

}  // namespace
}  // namespace halocline
