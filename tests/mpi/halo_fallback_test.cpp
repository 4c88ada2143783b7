// Tests of halo routes that cannot be had, or that do not work.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/fields/field.hpp"
#include "mpi/halo/exchange.hpp"
#include "mpi/session.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/halo_routes.hpp"
#include "tests/support/reference.hpp"

namespace halocline::test {
namespace {

class ParallelFallback : public BackendTest {};

/// A back end on which shared memory fails in some way on the last rank.
class FaultyBackend : public ForwardingBackend {
 public:
  enum class Fault { none, refuses_to_pin, pins_other_memory };

  FaultyBackend(Backend& inner, Fault fault) : ForwardingBackend(inner), fault_(fault) {}

  Memory pin(std::byte* address, std::size_t bytes) override {
    if (fault_ == Fault::refuses_to_pin) throw Error("pinning is not allowed");
    return fault_ == Fault::none ? ForwardingBackend::pin(address, bytes)
                                 : allocate(bytes, MemoryKind::device);
  }

 private:
  Fault fault_;
};

TEST_P(ParallelFallback, FallsBackOnlyWhereAWindowFails) {
  using Fault = FaultyBackend::Fault;
  if (world().size() == 1) return;
  const HaloLayout layout(Decomposition({Index{5} * world().size(), 9, 1}, {world().size(), 1, 1}), true);
  const Reference reference(layout.decomposition().cells(), Precision::float64);
  for (const auto& [fault, reason] : {std::pair{Fault::refuses_to_pin, "shared window"},
                                      std::pair{Fault::pins_other_memory, "wrong bytes"}}) {
    FaultyBackend faulty(backend(), world().rank() == world().size() - 1 ? fault : Fault::none);
    const Field field(faulty, layout.stored(world().rank(), 2), Precision::float64);
    reference.upload(faulty, field.view(), layout.owned(world().rank()));
    HaloExchange exchange(faulty, world(), layout.links(world().rank(), 2), Precision::float64,
                          {.limits = {.least_window_bytes = 0}});
    exchange.begin({&field.view(), 1});
    exchange.finish();
    EXPECT_EQ(reference.differences(faulty, field.view(), field.view().box), 0);
    EXPECT_TRUE(exchange.report().uses(HaloPath::window));
    EXPECT_TRUE(exchange.report().uses(HaloPath::messages));
    EXPECT_THAT(exchange.report().fallbacks, testing::ElementsAre(testing::HasSubstr(reason)));
  }
}

/// A back end whose copies to and from the device never happen.
class ForgetfulBackend : public ForwardingBackend {
 public:
  using ForwardingBackend::ForwardingBackend;
  void copy_bytes(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) override {}
};

TEST_P(ParallelFallback, RefusesADirectExchangeThatDoesNotDeliver) {
  if (on_gpu() && !mpi_is_cuda_aware()) GTEST_SKIP() << "this MPI is not CUDA-aware";
  const HaloLayout layout(Decomposition({Index{5} * world().size(), 9, 1}, {world().size(), 1, 1}), true);
  const std::vector<HaloLink> links = layout.links(world().rank(), 2);
  ForgetfulBackend forgetful(backend());
  Backend& own = world().is_root() ? forgetful : backend();
  EXPECT_THAT([&] { HaloExchange(own, world(), links, Precision::float64, {.route = HaloRoute::device}); },
              testing::ThrowsMessage<SharedError>(testing::HasSubstr("wrong bytes by the device route")));
  const HaloExchange chosen(own, world(), links, Precision::float64, {.route = HaloRoute::automatic});
  EXPECT_EQ(chosen.report().route, HaloRoute::host);
}

/// While it lives, the process may map only so many bytes more.
class AddressSpaceLimit {
 public:
  explicit AddressSpaceLimit(std::size_t spare_bytes) {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    EXPECT_EQ(getrlimit(RLIMIT_AS, &before_), 0);
    const rlimit lowered{pages * sysconf(_SC_PAGESIZE) + spare_bytes, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &lowered), 0);
  }
  ~AddressSpaceLimit() { EXPECT_EQ(setrlimit(RLIMIT_AS, &before_), 0); }
  AddressSpaceLimit(const AddressSpaceLimit&) = delete;
  AddressSpaceLimit& operator=(const AddressSpaceLimit&) = delete;

 private:
  rlimit before_{};
};

TEST(CpuParallelWindow, IsRefusedToAllIfOneRankCannotMapIt) {
  const Communicator world = Communicator::world();
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  std::optional<AddressSpaceLimit> limit;
  if (world.rank() == world.size() - 1) limit.emplace(std::size_t{3} << 20);
  EXPECT_THAT([&] { share_host_memory(*backend, world, std::size_t{2} << 20); },
              testing::ThrowsMessage<SharedError>(testing::HasSubstr("limit on virtual memory")));
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelFallback);

}  // namespace
}  // namespace halocline::test
