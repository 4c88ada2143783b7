#include "io/progress_meter.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace halocline {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

/// A run of a million cells, at 1000 steps of 0.001 a second.
Progress progress_after(double seconds, std::optional<double> distance = {}) {
  const auto step = static_cast<Index>(1000 * seconds);
  return {.clock = {.step = step, .time = seconds},
          .stages = step,
          .seconds = seconds,
          .distance_from_steady = distance};
}

/// The line after so many seconds, in which the distance from steady was measured once a second.
template <class Distance>
std::string steady_line(int seconds, const Distance& distance, Index last_step = 1'000'000'000) {
  ProgressMeter meter(
      {.cells = 1'000'000, .end = {.steps = last_step}, .stops_when_steady = true, .for_terminal = true}, {});
  std::string line;
  for (int second = 1; second <= seconds; ++second)
    line = meter.update(progress_after(second, distance(second))).value();
  return line;
}

double halving_every_5_seconds(double seconds) { return std::exp2(20 - seconds / 5); }

TEST(ProgressMeter, TheRateCountsTheStagesSinceTheResume) {
  const Progress start{.clock = {.step = 400, .time = 4}, .stages = 9000, .seconds = 7};
  ProgressMeter meter({.cells = 1'000'000, .end = {.steps = 1000}}, start);
  EXPECT_EQ(meter.update({.clock = {.step = 600, .time = 6}, .stages = 34'000, .seconds = 17}),
            "step 600 of 1000   60%  t = 6  2.5 Gcell/s  20 s left");
}

TEST(ProgressMeter, ALogGetsALineForEachTenthAndATerminalABar) {
  ProgressMeter log({.cells = 1, .end = {.time = 1}}, {});
  EXPECT_FALSE(log.update(progress_after(0.05)));
  EXPECT_TRUE(log.update(progress_after(0.125)));
  EXPECT_FALSE(log.update(progress_after(0.2)));
  ProgressMeter bar({.cells = 1'000'000, .end = {.time = 4}, .for_terminal = true}, {});
  EXPECT_EQ(bar.update(progress_after(1)), "[#####               ]  25%  t = 1  1 Gcell/s  3.00 s left");
}

TEST(ProgressMeter, ASteadyRunShowsItsDistanceAndNotTheTimeToItsEnd) {
  EXPECT_EQ(steady_line(5, halving_every_5_seconds), "step 5000  t = 5  1 Gcell/s  5.24e+05x from steady");
  EXPECT_THAT(steady_line(3, [](double) { return std::nullopt; }),
              EndsWith("not yet tested for a steady state"));
  EXPECT_THAT(steady_line(3, [](double) { return std::numeric_limits<double>::infinity(); }),
              EndsWith("far from steady"));
}

TEST(ProgressMeter, AnExponentialApproachGivesTheTimeLeft) {
  EXPECT_THAT(steady_line(60, halving_every_5_seconds), EndsWith("256x from steady, about 40 s left"));
  EXPECT_THAT(steady_line(60, halving_every_5_seconds, 75'000), HasSubstr("about 15 s left"));
}

TEST(ProgressMeter, NoTimeIsPromisedWithoutARegularApproach) {
  const auto power_law = [](double seconds) { return 1e9 / (seconds * seconds); };
  const auto swinging = [](double seconds) { return 1e3 * (1.1 + std::sin(seconds)); };
  const auto stalling = [](double seconds) { return halving_every_5_seconds(std::min(seconds, 30.0)); };
  const auto rising = [](double seconds) { return halving_every_5_seconds(30 - std::abs(seconds - 30)); };
  for (int seconds = 45; seconds < 90; ++seconds) {
    EXPECT_THAT(steady_line(seconds, power_law), EndsWith("from steady"));
    EXPECT_THAT(steady_line(seconds, swinging), EndsWith("from steady"));
    EXPECT_THAT(steady_line(seconds, stalling), EndsWith("from steady"));
    EXPECT_THAT(steady_line(seconds, rising), EndsWith("from steady"));
    EXPECT_THAT(steady_line(seconds, [](double) { return 0.5; }), EndsWith("from steady"));
  }
}

}  // namespace
}  // namespace halocline
