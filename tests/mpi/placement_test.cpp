#include "mpi/placement.hpp"

#include <cstdlib>

#include "mpi/cuda_support.hpp"
#include "mpi/placement_warnings.hpp"
#include "mpi/session.hpp"
#include "tests/support/errors.hpp"

namespace halocline::test {
namespace {

GpuInventory pretend_gpus(const std::vector<std::string>& uuids) {
  GpuInventory inventory{.gpus = {}, .why_none = uuids.empty() ? "none is plugged in" : ""};
  for (const std::string& uuid : uuids) inventory.gpus.push_back({.name = "Card", .uuid = uuid});
  return inventory;
}

/// Sets an environment variable, and restores it at the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value, 1);
  }
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class ParallelPlacement : public testing::Test {
 protected:
  Placement place(const GpuInventory& inventory) const {
    return place_ranks(world, compute, KeyLocations("case.yaml"), inventory);
  }

  const Communicator world = Communicator::world();
  const ScopedVariable no_allotted_gpus{"SLURM_GPUS_ON_NODE", ""};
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

TEST_F(ParallelPlacement, WarnsOfSharedCardsOnlyWhileOthersIdle) {
  const auto warnings = [&](const GpuInventory& inventory) { return gpu_warnings(place(inventory)); };
  const std::size_t if_shared = world.size() > 1 ? 1 : 0;
  EXPECT_THAT(warnings(pretend_gpus({"a"})), testing::IsEmpty());
  EXPECT_THAT(warnings(pretend_gpus({"a", "b", "c"})), testing::IsEmpty());

  compute.gpus_per_node = 1;
  EXPECT_THAT(
      warnings(pretend_gpus({"a", "b", "c"})),
      AllOf(testing::SizeIs(if_shared), testing::Each(HasSubstr("share 1 GPU and leave 2 GPUs idle"))));

  const ScopedVariable hidden_from_the_ranks("SLURM_GPUS_ON_NODE", "4");
  EXPECT_THAT(warnings(pretend_gpus({"a"})),
              AllOf(testing::SizeIs(if_shared), testing::Each(HasSubstr("leave 3 GPUs idle"))));
}

TEST_F(ParallelPlacement, WarnsOfDeviceHalosBetweenCardsThatAreHiddenFromEachOther) {
  Placement bound = place(pretend_gpus({std::to_string(world.rank())}));
  Placement unbound = place(pretend_gpus({"a", "b"}));
  EXPECT_THAT(gpu_warnings(bound), testing::IsEmpty());
  bound.halo_route = unbound.halo_route = HaloRoute::device;
  EXPECT_THAT(gpu_warnings(unbound), testing::IsEmpty());
  EXPECT_THAT(gpu_warnings(bound),
              AllOf(testing::SizeIs(world.size() > 1 ? 1 : 0), testing::Each(HasSubstr("--gpu-bind=none"))));
}

TEST_F(ParallelPlacement, WarnsOnceOfHiddenCardsThatStopThePeerRoute) {
  compute.halo_route = HaloRoute::peer;
  const Placement bound = place(pretend_gpus({std::to_string(world.rank())}));
  const HaloReport fell_back{.fallbacks = {"no peers"}};
  EXPECT_THAT(gpu_warnings(bound), testing::IsEmpty());
  EXPECT_THAT(fallback_warnings(bound, {}), testing::IsEmpty());
  EXPECT_THAT(fallback_warnings(bound, fell_back),
              testing::ElementsAre(HasSubstr(world.size() > 1 ? "--gpu-bind=none" : "no peers")));
  EXPECT_EQ(fallback_warnings(place(pretend_gpus({"a", "b"})), fell_back), fell_back.fallbacks);
}

TEST(GpuWarnings, CountsCardsThatIdleOnAnotherNode) {
  Placement placement;
  for (const auto& [node, card] : {std::pair{0, "a"}, {0, "b"}, {0, "a"}, {3, "c"}}) {
    RankPlace& place = placement.ranks.emplace_back();
    place.node = node;
    place.on_gpu = true;
    place.gpu.uuid = card;
    place.visible_gpus = {node == 0 ? "a" : "c", node == 0 ? "b" : "d"};
  }
  EXPECT_THAT(gpu_warnings(placement),
              testing::ElementsAre(HasSubstr("4 ranks share 3 GPUs and leave 1 GPU idle")));
}

class CudaSupport : public testing::Test {
 protected:
  static std::string remedy(const MpiLibrary& library) { return missing_for_cuda(library).value_or("none"); }

  const ScopedVariable cray_switch{"MPICH_GPU_SUPPORT_ENABLED", "0"};
  const ScopedVariable mvapich_switch{"MVP_ENABLE_GPU", "0"};
  const ScopedVariable mvapich2_switch{"MV2_USE_CUDA", "0"};
};

TEST_F(CudaSupport, OpenMpiIsToldApartByItsHeader) {
  const ScopedVariable meant_for_another_library("MPICH_GPU_SUPPORT_ENABLED", "1");
  EXPECT_EQ(remedy({.name = "Open MPI v5.0.7", .declares_cuda = true, .answers_cuda = true}), "none");
  EXPECT_EQ(remedy({.name = "Open MPI v5.0.7", .declares_cuda = true, .answers_cuda = false}),
            "set OMPI_MCA_opal_cuda_support=true");
  EXPECT_THAT(remedy({.name = "Open MPI v4.1.4", .answers_cuda = false}), StartsWith("build against"));
}

TEST_F(CudaSupport, MpichIsAsked) {
  EXPECT_EQ(remedy({.name = "MPICH Version: 4.0.2", .answers_cuda = true}), "none");
  EXPECT_THAT(remedy({.name = "MPICH Version: 4.0.2", .answers_cuda = false}), StartsWith("build against"));
}

TEST_F(CudaSupport, MvapichHasTwoSwitches) {
  const MpiLibrary library{.name = "MVAPICH Version: 3.0", .answers_cuda = {}};
  EXPECT_THAT(remedy(library), HasSubstr("MVP_ENABLE_GPU=1"));
  for (const char* name : {"MVP_ENABLE_GPU", "MV2_USE_CUDA"}) {
    const ScopedVariable switched_on(name, "1");
    EXPECT_EQ(remedy(library), "none");
  }
}

TEST_F(CudaSupport, CrayNeedsItsSwitchAndItsTransportLibrary) {
  MpiLibrary library{
      .name = "MPI VERSION : CRAY MPICH version 8.1.28.2", .answers_cuda = {}, .has_cray_transport = true};
  EXPECT_EQ(remedy(library), "set MPICH_GPU_SUPPORT_ENABLED=1");
  const ScopedVariable switched_on("MPICH_GPU_SUPPORT_ENABLED", "1");
  drop_unusable_gpu_support(library);
  EXPECT_EQ(remedy(library), "none");

  library.has_cray_transport = false;
  EXPECT_THAT(remedy(library), HasSubstr("cc and CC wrappers"));
  drop_unusable_gpu_support(library);
  EXPECT_STREQ(std::getenv("MPICH_GPU_SUPPORT_ENABLED"), "0");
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
