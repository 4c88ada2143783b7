#include "solver/run/halo_advice.hpp"

#include <gmock/gmock.h>

#include "solver/models.hpp"
#include "solver/run/halo_review.hpp"
#include "solver/run/layout.hpp"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Eight cards with the default settings, which send a share of their halos to other nodes.
HaloCircumstances staged_run(double per_cent_between_nodes, double bytes = 1e8) {
  const double between_nodes = bytes * per_cent_between_nodes / 100;
  return {
      .report = {.route = HaloRoute::host,
                 .bytes = {{HaloPath::messages, between_nodes}, {HaloPath::window, bytes - between_nodes}},
                 .bytes_between_nodes = between_nodes},
      .ranks = 8,
      .on_gpu = true};
}

auto fewer_ranks() { return HasSubstr("fewer ranks"); }

TEST(HaloAdvice, AWaitIsLongIfItTakesAQuarterOfARunOfASecondOrMore) {
  EXPECT_TRUE((HaloWait{.stepping_seconds = 4, .waiting_seconds = 1}.is_long()));
  EXPECT_FALSE((HaloWait{.stepping_seconds = 4, .waiting_seconds = 0.9}.is_long()));
  EXPECT_FALSE((HaloWait{.stepping_seconds = 0.9, .waiting_seconds = 0.9}.is_long()));
  EXPECT_FALSE(HaloWait{}.is_long());
}

TEST(HaloAdvice, ARunWithoutHalosGetsNone) { EXPECT_THAT(halo_advice({.on_gpu = true}), IsEmpty()); }

TEST(HaloAdvice, TheRouteFitsWhereTheNeighboursAre) {
  EXPECT_THAT(halo_advice(staged_run(0)), ElementsAre(HasSubstr("halo_exchange=peer"), fewer_ranks()));
  EXPECT_THAT(halo_advice(staged_run(100)), ElementsAre(HasSubstr("use a CUDA-aware MPI"), fewer_ranks()));
  HaloCircumstances run = staged_run(50);
  run.mpi_is_cuda_aware = true;
  EXPECT_THAT(halo_advice(run), ElementsAre(HasSubstr("halo_exchange=peer"),
                                            HasSubstr("set compute.halo_exchange=device"), fewer_ranks()));
}

TEST(HaloAdvice, NoRouteIsAdvisedThatIsInUseOrHasBeenTried) {
  HaloCircumstances run = staged_run(50);
  run.mpi_is_cuda_aware = true;
  run.compute.halo_route = HaloRoute::automatic;
  EXPECT_THAT(halo_advice(run), ElementsAre(fewer_ranks()));

  run.compute.halo_route = HaloRoute::device;
  run.report = {.route = HaloRoute::device, .bytes = {{HaloPath::device, 100}}, .bytes_between_nodes = 50};
  EXPECT_THAT(halo_advice(run), ElementsAre(fewer_ranks()));

  run = staged_run(0);
  run.compute.halo_route = HaloRoute::peer;
  run.report.fallbacks = {"the cards are hidden"};
  EXPECT_THAT(halo_advice(run), ElementsAre(HasSubstr("warnings at the start"), fewer_ranks()));
}

TEST(HaloAdvice, SharedMemoryHelpsOnlyLargeMessagesWithinANode) {
  const auto first_advice = [](HaloCircumstances run) {
    run.compute.shared_memory = false;
    return halo_advice(run).front();
  };
  EXPECT_THAT(first_advice(staged_run(0)), HasSubstr("shared_memory=true"));
  EXPECT_THAT(first_advice(staged_run(100)), HasSubstr("CUDA-aware"));
  EXPECT_THAT(first_advice(staged_run(0, 8 * 60'000)), HasSubstr("halo_exchange=peer"));
}

TEST(HaloAdvice, TheCpuGetsNoneAboutCardsOrOverlap) {
  HaloCircumstances run = staged_run(50);
  run.on_gpu = false;
  run.compute.overlap = false;
  EXPECT_THAT(halo_advice(run), ElementsAre(fewer_ranks()));
}

TEST(HaloAdvice, SettingsThatHoldTheRunBackAreNamed) {
  HaloCircumstances run = staged_run(0);
  run.compute.halo_route = HaloRoute::automatic;
  run.compute.overlap = false;
  run.compute.fused_steps = run.fused_steps = 2;
  run.automatic_blocks = "2 x 4";
  run.automatic_halo_ratio = 0.75;
  EXPECT_THAT(halo_advice(run), ElementsAre(HasSubstr("overlap=true"), HasSubstr("fused_steps=auto"),
                                            HasSubstr("2 x 4 blocks have 25% fewer"), fewer_ranks()));
  run.automatic_halo_ratio = 0.9;
  EXPECT_EQ(halo_advice(run).size(), 3);
}

TEST(HaloAdvice, FusedStepsAreBlamedOnlyWhereTheSettingKeepsThemFew) {
  HaloCircumstances run = staged_run(0);
  run.compute.halo_route = HaloRoute::automatic;
  run.compute.fused_steps = 4;
  run.fused_steps = 3;
  EXPECT_THAT(halo_advice(run), ElementsAre(fewer_ranks()));
  run.compute.fused_steps = run.fused_steps = 16;
  EXPECT_THAT(halo_advice(run), ElementsAre(fewer_ranks()));
}

TEST(HaloAdvice, RanksThatTakeTurnsAreToldOnlyThat) {
  HaloCircumstances run = staged_run(0);
  run.shares_cards = true;
  EXPECT_THAT(halo_advice(run), ElementsAre(HasSubstr("share a card")));
  run.shares_cards = run.on_gpu = false;
  run.shares_cores = true;
  EXPECT_THAT(halo_advice(run), ElementsAre(HasSubstr("share cores")));
}

TEST(HaloAdvice, SharedCoresAreOnlyOneCauseWhereCardsCompute) {
  HaloCircumstances run = staged_run(0);
  run.shares_cores = true;
  EXPECT_THAT(halo_advice(run), ElementsAre(HasSubstr("share cores"), HasSubstr("=peer"), fewer_ranks()));
}

TEST(HaloAdvice, OneRankIsToldOfItsLoopback) {
  HaloCircumstances run = staged_run(0);
  run.ranks = 1;
  run.shares_cores = true;
  run.compute.loopback = true;
  EXPECT_THAT(halo_advice(run), ElementsAre(HasSubstr("loopback=false"), HasSubstr("halo_exchange=peer")));
}

TEST(HaloReview, JudgesTheStepsSinceTheResumeAndComparesWithTheAutomaticBlocks) {
  const auto problem = parse_problem(
      "{grid: {cells: [400, 100]}, physics: {diffusivity: 1}, initial: x, time: {steps: 1},"
      " compute: {decomposition: [1, 4]}}",
      {.file = "wide.yaml", .overrides = {}});
  Placement placement;
  placement.ranks.resize(4);
  Outcome outcome;
  outcome.halos = staged_run(0).report;
  outcome.timings.stepping = 10;
  outcome.timings.halo_wait = 4;
  const auto review_after = [&](double stepping, double halo_wait) {
    std::vector<std::string> texts;
    for (const Findings::Line& line : review_halos(*problem, make_layout(*problem, 4), placement, outcome,
                                                   {.stepping = stepping, .halo_wait = halo_wait}))
      texts.push_back(line.text);
    return texts;
  };
  EXPECT_THAT(review_after(0, 0), ElementsAre(HasSubstr("40% of the stepping"),
                                              HasSubstr("4 x 1 blocks have 75% fewer"), fewer_ranks()));
  EXPECT_THAT(review_after(5, 3.5), IsEmpty());
  EXPECT_THAT(review_after(9.5, 3.5), IsEmpty());
}

}  // namespace
}  // namespace halocline::test
