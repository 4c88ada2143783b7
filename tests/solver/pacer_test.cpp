#include "solver/run/pacer.hpp"

#include <gtest/gtest.h>

namespace halocline::test {
namespace {

TEST(Pacer, GrowsBatchesToATenthOfASecondInWholeRounds) {
  Pacer pacer({.steps_per_round = 16, .checkpoint_every = {}, .wall_time = {}});
  for (int batch = 0; batch < 10; ++batch) {
    const Index steps = pacer.most_steps(0);
    pacer.observe(steps, {.seconds = 1e-5 * static_cast<double>(steps)});
  }
  EXPECT_NEAR(static_cast<double>(pacer.most_steps(0)), 10000, 16);
  EXPECT_EQ(pacer.most_steps(0) % 16, 0);
}

TEST(Pacer, LeavesTimeForSlowWritesBeforeTheWallTime) {
  const auto stops = [](double elapsed, double write) {
    Pacer pacer({.steps_per_round = 1, .checkpoint_every = {}, .wall_time = 3600});
    pacer.observe(1, {.seconds = 0.1, .elapsed = elapsed, .writes = {.longest_seconds = write}});
    return pacer.stop_reason() == StopReason::wall_time;
  };
  EXPECT_FALSE(stops(3500, 1));
  EXPECT_TRUE(stops(3590, 1));
  EXPECT_TRUE(stops(3500, 100));
}

TEST(Pacer, LeavesTimeForTheWritesThatAreUnderWay) {
  const auto stops = [](const WriteProgress& writes) {
    Pacer pacer({.steps_per_round = 1, .checkpoint_every = {}, .wall_time = 3600});
    pacer.observe(1, {.seconds = 0.1, .elapsed = 3100, .writes = writes});
    return pacer.stop_reason() == StopReason::wall_time;
  };
  EXPECT_FALSE(stops({.longest_seconds = 100}));
  EXPECT_TRUE(stops({.longest_seconds = 100, .unfinished = 1}));
  EXPECT_FALSE(stops({.unfinished = 1, .seconds_so_far = 90}));
  EXPECT_TRUE(stops({.unfinished = 1, .seconds_so_far = 100}));
  EXPECT_TRUE(stops({.longest_seconds = 1, .unfinished = 1, .seconds_so_far = 100}));
}

TEST(Pacer, PutsOffOnlyACheckpointThatGoesByTheWallClock) {
  Pacer timed({.steps_per_round = 1, .checkpoint_every = {.time = 60, .steps = {}}, .wall_time = {}});
  timed.observe(1, {.seconds = 0.1, .elapsed = 1});
  timed.observe(1, {.seconds = 0.1, .elapsed = 62});
  EXPECT_FALSE(timed.take_checkpoint_turn(2, true));
  EXPECT_TRUE(timed.take_checkpoint_turn(3, false));
  Pacer counted({.steps_per_round = 1, .checkpoint_every = {.steps = 5}, .wall_time = {}});
  EXPECT_TRUE(counted.take_checkpoint_turn(5, true));
}

TEST(Pacer, CountsTheCheckpointPeriodFromTheEndOfTheLastWrite) {
  Pacer pacer({.steps_per_round = 1, .checkpoint_every = {.time = 60, .steps = {}}, .wall_time = {}});
  const auto due_at = [&](double elapsed) {
    pacer.observe(1, {.seconds = 0.1, .elapsed = elapsed});
    return pacer.take_checkpoint_turn(1, false);
  };
  EXPECT_FALSE(due_at(1));
  EXPECT_TRUE(due_at(62));
  EXPECT_FALSE(due_at(200));  // The write took longer than the period.
  EXPECT_TRUE(due_at(261));
}

}  // namespace
}  // namespace halocline::test
