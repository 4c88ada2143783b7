#include "mpi/placement.hpp"

#include "mpi/session.hpp"
#include "tests/support/errors.hpp"

namespace halocline::test {
namespace {

GpuInventory pretend_gpus(const std::vector<std::string>& uuids) {
  GpuInventory inventory{.gpus = {}, .why_none = uuids.empty() ? "none is plugged in" : ""};
  for (const std::string& uuid : uuids) inventory.gpus.push_back({.name = "Card", .uuid = uuid});
  return inventory;
}

class ParallelPlacement : public testing::Test {
 protected:
  Placement place(const GpuInventory& inventory) const {
    return place_ranks(world, compute, KeyLocations("case.yaml"), inventory);
  }

  const Communicator world = Communicator::world();
  ComputeSettings compute;
};

TEST_F(ParallelPlacement, DealsTheVisibleCardsRoundANodesRanks) {
  const Placement placement = place(pretend_gpus({"a", "b", "c"}));
  for (int rank = 0; rank < world.size(); ++rank) EXPECT_EQ(placement.ranks[rank].device, rank % 3);
  EXPECT_EQ(placement.distinct_gpus(), std::min(world.size(), 3));
}

TEST_F(ParallelPlacement, UsesNoMoreCardsThanTheCaseAllows) {
  compute.gpus_per_node = 1;
  EXPECT_THAT(place(pretend_gpus({"a", "b"})).describe(), HasSubstr("on 1 GPU (Card)"));
  compute.gpus_per_node = 3;
  EXPECT_THAT(refusal_of([&] {
                place(pretend_gpus({"a", "b"}));
              }),
              AllOf(HasSubstr("compute.gpus_per_node"), HasSubstr("2 GPUs")));
}

TEST_F(ParallelPlacement, TellsCardsApartWhenEachRankSeesOnlyItsOwn) {
  EXPECT_EQ(place(pretend_gpus({std::to_string(world.rank())})).distinct_gpus(), world.size());
}

TEST_F(ParallelPlacement, FallsBackToTheCpuOnlyOnAutoAndSaysWhy) {
  EXPECT_FALSE(place(pretend_gpus({})).on_gpu());
  EXPECT_EQ(place(pretend_gpus({})).why_no_gpu, "none is plugged in");
  compute.backend = BackendChoice::gpu;
  EXPECT_THAT(refusal_of([&] { place(pretend_gpus({})); }),
              AllOf(HasSubstr("compute.backend"), HasSubstr("none is plugged in")));
}

TEST_F(ParallelPlacement, RefusesGpusOnSomeRanksOnly) {
  const GpuInventory inventory = world.rank() == 1 ? pretend_gpus({}) : pretend_gpus({"a"});
  if (world.size() == 1) {
    EXPECT_TRUE(place(inventory).on_gpu());
  } else {
    EXPECT_THAT(refusal_of([&] { place(inventory); }), HasSubstr("some ranks have a GPU, but rank 1"));
  }
}

TEST_F(ParallelPlacement, AllowsDeviceHalosOnlyWithACudaAwareMpi) {
  compute.halo_route = HaloRoute::device;
  EXPECT_THAT(refusal_of([&] { place(pretend_gpus({"a"})); }),
              HasSubstr(mpi_is_cuda_aware() ? "(accepted)" : "use 'host'"));
}

TEST(ProcessorShare, DividesEachProcessorAmongTheRanksThatMayUseIt) {
  EXPECT_EQ(processor_share({0, 1, 2, 3}, {1, 1, 1, 1}), 4);
  EXPECT_EQ(processor_share({0, 1, 2, 3}, {2, 2, 2, 2}), 2);
  EXPECT_EQ(processor_share({2, 3}, {1, 1, 4, 4}), 0.5);
}

TEST(ParallelErrors, OneRanksFailureBecomesEveryRanksWithItsOrigin) {
  const Communicator world = Communicator::world();
  const auto fail_on_last = [&] {
    if (world.rank() == world.size() - 1) throw Error("broken");
  };
  const std::string origin =
      world.size() == 1 ? "broken" : "rank " + std::to_string(world.size() - 1) + " on ";
  EXPECT_THAT([&] { world.together(fail_on_last); },
              testing::ThrowsMessage<SharedError>(AllOf(StartsWith(origin), HasSubstr("broken"))));
}

}  // namespace
}  // namespace halocline::test
