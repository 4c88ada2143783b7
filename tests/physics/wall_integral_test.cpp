// The closures of a step against integrals that are known exactly.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numbers>

#include "io/case/case_reader.hpp"
#include "physics/walls/wall_patch.hpp"

namespace halocline::test {
namespace {

constexpr double pi = std::numbers::pi;

/// The wall x_min of a unit square with k / h = 1 and 64 faces.
class TestWall {
 public:
  explicit TestWall(const std::string& wall, const std::string& more_physics = "")
      : setup_(
            parse_case(fmt::format("{{grid: {{cells: [1, 64]}}, physics: {{conductivity: 1{}}}, initial: 0, "
                                   "time: {{end: 1}}, boundaries: {{x_min: {}, x_max: {{flux: 0}}}}}}",
                                   more_physics, wall),
                       {.file = "wall.yaml"})),
        materials_(MaterialShapes(setup_)),
        medium_(materials_) {}

  WallPatch patch(Index first = 0, Index end = 64) const {
    return {medium_, setup_.physics.walls.front(), setup_.grid.box().with_range(1, first, end)};
  }

  /// What enters from t = 0 to 1, if the cells next to the wall stay at `inside`.
  double delivered(Index steps, double inside = 0, double inflow = 0) const {
    const WallPatch whole = patch();
    const WallPatch::Closures closures =
        whole.closures({.length = 1.0 / static_cast<double>(steps), .count = steps, .window = 16});
    double sum = 0;
    for (const WallClosure<double>& closure : closures) sum += closure.inward_flux(inside, 1, inflow);
    return sum / static_cast<double>(closures.size());
  }

 private:
  Case setup_;
  Materials materials_;
  Medium medium_;
};

TEST(WallIntegral, IsThatOfTheFluxForAnyStep) {
  const std::vector<std::pair<std::string, double>> integrals{
      {"t^2", 1.0 / 3},
      {"t^40", 1.0 / 41},
      {"sin(2000*pi*t)^2", 0.5},
      {"sin(3*pi*t)^100", 0.07958923738717877},  // The central binomial coefficient of 100, over 2^100.
      {"(1 - cos(2*pi*t))^1.5", 8 * std::numbers::sqrt2 / (3 * pi)},
      {"abs(asin(sin(20*pi*t)))", pi / 4},
      {"1e4*(mod(t, 1e-3) < 1e-7)", 1},
      {"t - 0.01*floor(t/0.01) < 0.003", 0.3},
      {"sin(14*pi*t) > 0.5", 1.0 / 3},
      {"(-1)^floor(3*t)", 1.0 / 3},
      {"(t - 0.3)*(0.300001 - t) > 0", 1e-6},
      {"1e9*max(0, 1 - abs(t - 0.3)/1e-6)", 1e3},
      {"exp(-((t - 0.3)/1e-6)^2)", 1e-6 * std::sqrt(pi)},
      {"exp(-((mod(t, 0.01) - 0.005)/1e-6)^2)", 1e-4 * std::sqrt(pi)},
      {"1/(1 + ((t - 0.5)/1e-6)^2)", 2e-6 * std::atan(5e5)},
      {"1/cosh((t - 0.3)/1e-6)^2", 2e-6},
      {"tanh((t - 0.3)/1e-7) - tanh((t - 0.30001)/1e-7)", 2e-5},
      {"1/(1 + exp((t - 0.3)/1e-6))", 0.3},
      {"erfc(abs(t - 0.3)/1e-6)", 2e-6 / std::sqrt(pi)},
      {"if(t > 0, 1/sqrt(t), 0)", 2},
      {"if(t > 0.5, 1/sqrt(t - 0.5), 0)", std::numbers::sqrt2},
      {"1 + abs(t - 0.25)/(t - 0.25)", 1.5},
      {"t == 0.5", 0},
      {"t*t - t + 0.21 < 0", 0.4},
      {"y*t - 0.9*y*t > 0.03*y", 0.7},
      {"y < t", 0.5},
      {"y*(t > 0.3 and t < 0.30001)", 0.5e-5},
      {"exp(-((y + 0.5 - 2*t)/1e-5)^2)", 0.5e-5 * std::sqrt(pi)},
      {"1 + sin(2*pi*(y - 300*t))", 1},
  };
  for (const auto& [flux, integral] : integrals) {
    for (const Index steps : {1, 7, 1000})
      EXPECT_NEAR(TestWall(fmt::format("{{flux: '{}'}}", flux)).delivered(steps), integral,
                  3e-8 * integral + 1e-15)
          << flux << " in " << steps;
  }
}

TEST(WallIntegral, HoldsForValuesTransfersAndPartsThatMove) {
  for (const Index steps : {1, 7, 1000}) {
    const auto delivered = [&](const std::string& wall, double inside = 0) {
      return TestWall(wall).delivered(steps, inside);
    };
    EXPECT_NEAR(delivered("{value: 300 + 1e6*(abs(t - 0.3) < 1e-6)}", 300), 4, 1e-9);
    // A transfer of 2 is in series with a conductance of 2.
    EXPECT_NEAR(delivered("{transfer: 2*(abs(t - 0.3) < 1e-3), ambient: 301}", 300), 2e-3, 1e-12);
    EXPECT_NEAR(delivered("{transfer: 2*(t < 0.3), ambient: 300 + (t > 0.2999)}", 300), 1e-4, 1e-12);
    EXPECT_NEAR(delivered("{transfer: 2*t, ambient: 1}"), 2 - 2 * std::numbers::ln2, 1e-4);
    EXPECT_NEAR(delivered("[{where: y < t, flux: 3}, {flux: 1}]"), 2, 1e-12);
    EXPECT_NEAR(delivered("[{where: t < 0.3, flux: 3}, {where: t > 0.3, flux: 1}]"), 1.6, 1e-12);
    EXPECT_NEAR(delivered("[{where: abs(t - 0.3) < 1e-3 and y < 0.5, value: 301}, {flux: 5}]", 300),
                1e-3 * 2 + (1 - 1e-3) * 5, 1e-12);
  }
}

TEST(WallIntegral, CountsWhatAFlowCarriesWhileAFaceChangesItsKind) {
  const TestWall dose("[{where: abs(t - 0.3) < 0.05, value: 7}, {total_flux: 0.5}]", ", velocity: [3, 0]");
  for (const Index steps : {1, 7})
    EXPECT_NEAR(dose.delivered(steps, 1, 3), 0.1 * (2 * 6 + 3 * 7) + 0.9 * 0.5, 1e-12);
}

TEST(WallIntegral, KeepsItsLineWithinTheRangeOfAPulse) {
  const TestWall flash("{flux: 1e6*(t < 1e-6)}");
  const WallClosure<double> line = flash.patch().closures({.length = 1, .with_slopes = true}).front();
  EXPECT_NEAR(line.after(-0.5).datum, 2, 1e-9);
  EXPECT_NEAR(line.after(0.5).datum, 0, 1e-9);
}

TEST(WallIntegral, HasTheSameBitsForAnyPatchAndAnyBatch) {
  const TestWall wall(
      "[{where: abs(y - t) < 0.1, value: 'exp(-((y - t)/0.02)^2)'}, {where: random(1) < 0.3, flux: "
      "'sin(900*t*y) + (t > 0.41)'}, "
      "{transfer: 'y*max(0, sin(40*t))', ambient: 'cos(t + y)'}]");
  constexpr Index steps = 100;
  const WallPatch::Closures whole =
      wall.patch().closures({.length = 0.01, .count = steps, .window = 16, .with_slopes = true});
  for (const auto& [first, end] : {std::pair{0, 5}, {5, 6}, {6, 41}, {41, 64}}) {
    const WallPatch patch = wall.patch(first, end);
    for (Index step = 0; step < steps; step += 5) {
      const WallPatch::Closures some =
          patch.closures({.length = 0.01, .first = step, .count = 5, .window = 16, .with_slopes = true});
      for (Index i = 0; i < std::ssize(some); ++i) {
        const WallClosure<double>& expected =
            whole[(step + i / patch.count()) * 64 + first + i % patch.count()];
        ASSERT_EQ(std::tie(some[i].kind, some[i].weight, some[i].datum, some[i].slope),
                  std::tie(expected.kind, expected.weight, expected.datum, expected.slope));
      }
    }
  }
}

TEST(WallIntegral, SaysWhenItHadToSample) {
  const auto sampled_from = [](const TestWall& wall) {
    const WallPatch patch = wall.patch();
    WallPatch::Closures closures(4 * patch.count());
    return patch.integrate({.length = 0.25, .count = 4}, {closures.data(), Precision::float64, patch.count()})
        .first_sampled_time;
  };
  const TestWall undecidable("{flux: 'if(t < 0.6, 0, random(t) < 0.5)'}");
  EXPECT_EQ(sampled_from(undecidable), 0.5);
  EXPECT_NEAR(undecidable.delivered(4), 0.2, 0.04);
  EXPECT_EQ(sampled_from(TestWall("{flux: 'max(sin(t), sin(t))'}")), std::nullopt);
  EXPECT_EQ(sampled_from(TestWall("{flux: t - 0.99*t > 0.004}")), std::nullopt);
}

TEST(WallIntegral, GetsPastSwitchesWhoseSidesAreEqualOrTouch) {
  const std::vector<std::pair<std::string, double>> integrals{
      {"max(0, sin(2*pi*t) + abs(sin(2*pi*t)))", 2 / pi},
      {"min(sin(pi*t), sin(pi*t))", 2 / pi},
      {"sqrt(t - 0.5 + abs(t - 0.5))", 1.0 / 3},
      {"abs(sin(2*pi*t)) > sin(2*pi*t)", 0.5},
      {"max(1 - t, exp(-t))", 1 - std::exp(-1.0)},
      {"t*t - t + 0.25 >= 0", 1},
      {"max(sin(t)^2, 1 - cos(t)^2)", 0.5 - std::sin(2.0) / 4},
      {"min(0.1*t + 0.2*t, 0.3*t)", 0.15}};
  for (const auto& [flux, integral] : integrals) {
    for (const Index steps : {1, 100})
      EXPECT_NEAR(TestWall(fmt::format("{{flux: '{}'}}", flux)).delivered(steps), integral, 1e-6) << flux;
  }
}

TEST(WallIntegral, RefusesDataThatAreInvalidForAMoment) {
  EXPECT_THROW(TestWall("{flux: sqrt(abs(t - 0.3) - 1e-9)}").delivered(1), InputError);
  EXPECT_THROW(TestWall("{transfer: 1 - 2*(abs(t - 0.3) < 1e-9), ambient: 0}").delivered(1), InputError);
  EXPECT_THROW(TestWall("[{where: abs(t - 0.3) > 1e-9, flux: 1}]").delivered(1), InputError);
}

}  // namespace
}  // namespace halocline::test
