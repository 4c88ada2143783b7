#include "verification/verdict.hpp"

#include "tests/support/errors.hpp"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct MeasuredRank {
  std::string model;
  std::string uuid;
  double rate = 100;
  double error = 0;
};

Verdict verdict_on(const std::vector<MeasuredRank>& ranks) {
  Placement placement;
  std::vector<CheckResults> results;
  for (const MeasuredRank& rank : ranks) {
    RankPlace& place = placement.ranks.emplace_back();
    place.host = "node-" + rank.uuid;
    place.on_gpu = true;
    place.gpu.name = rank.model;
    place.gpu.uuid = rank.uuid;
    results.push_back(
        {{.variant = "naive", .error = rank.error, .tolerance = 1, .rate = rank.rate, .check = "matmul"}});
  }
  return {placement, results};
}

TEST(Verdict, NamesTheRankHostAndCardOfAFailure) {
  const Verdict verdict = verdict_on({{"H100", "a", 100, 1}, {"H100", "b", 100, 1.5}});
  EXPECT_THAT(verdict.failures(),
              ElementsAre(StartsWith("rank 1 on node-b, GPU 0 (H100, b): matmul (naive) failed")));
  EXPECT_THAT(verdict.table(), HasSubstr("FAILED on 1 rank"));
  EXPECT_THAT(verdict.json(), HasSubstr("\"passed\": false"));
}

TEST(Verdict, FlagsACardOverAFifthSlowerThanTheMedianOfItsLike) {
  const Verdict verdict = verdict_on(
      {{"H100", "a", 100}, {"H100", "b", 81}, {"H100", "c", 79}, {"H100", "d", 100}, {"H100", "e", 300}});
  EXPECT_THAT(verdict.slow_cards(),
              ElementsAre(AllOf(StartsWith("rank 2 on node-c"), HasSubstr("79% at matmul"))));
  EXPECT_THAT(verdict.failures(), IsEmpty());
}

TEST(Verdict, DoesNotCompareOtherModelsOrSharedCards) {
  EXPECT_THAT(verdict_on({{"H100", "a"},
                          {"H100", "b"},
                          {"H100", "c"},
                          {"T4", "d", 10},
                          {"H100", "e", 50},
                          {"H100", "e", 20}})
                  .slow_cards(),
              IsEmpty());
}

}  // namespace
}  // namespace halocline::test
