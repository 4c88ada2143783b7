// Tests that no route and no overlap changes a bit: on one node and across two, with ranks that are held back
// at random. The blocks are small, so the limits are lowered until they take the paths of large ones.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "mpi/session.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/case_runs.hpp"
#include "tests/support/halo_routes.hpp"
#include "tests/support/layouts.hpp"

namespace halocline::test {
namespace {

struct RoutedCase {
  Overrides overrides;
  Precision precision;
  int fused_steps;
  int slab_phases;
};

/// Each is long enough along its last axis for slabs, and its last round is shorter than the others.
std::vector<RoutedCase> routed_cases() {
  const Overrides tall_cube = join({cube, {"grid.cells=[23, 19, 137]"}});
  const Overrides tall_square{"grid.cells=[53, 227]"};
  return {{join({tall_cube, {"time.steps=20"}}), Precision::float64, 3, 6},
          {join({tall_cube, y_walls, medium}), Precision::float32, 3, 4},
          {join({tall_cube, swirl_in_cube, {"time.steps=4"}}), Precision::float64, 1, 3},
          {join({tall_square, {"time.steps=37"}}), Precision::float32, 5, 4},
          {join({{"grid.cells=[163, 181]"}, medium, x_walls}), Precision::float64, 8, 3},
          {join({tall_square, x_walls, long_steps, {"time.dt=0.05"}}), Precision::float64, 4, 3}};
}

class ParallelRouteBits : public BackendTest {
 protected:
  /// `within_node` is the path that the route must take, if it is known.
  void check(const HaloOptions& options, std::optional<HaloPath> within_node) {
    HesitantBackend hesitant(backend(), world().rank());
    for (const RoutedCase& routed : routed_cases()) {
      Case setup = case_of(routed.overrides, routed.precision);
      const Fingerprint expected = reference_of(world(), setup);
      setup.compute = settings_for(routed, setup.grid, options);
      for (const bool in_slabs : {true, false}) {
        SCOPED_TRACE(fmt::format("in slabs: {}\n{}", in_slabs, setup.text));
        // Each overlap meets one node in some cases, and two in the others.
        const bool on_two_nodes = world().size() > 1 && in_slabs == (routed.slab_phases != 3);
        const PretendedNodes nodes(on_two_nodes ? (world().size() + 1) / 2 : world().size());
        if (!in_slabs) setup.compute.slab_phases.reset();
        const CaseRun run = run_case(hesitant, world(), setup);
        EXPECT_EQ(run.fingerprint, expected);
        EXPECT_EQ(run.phases == routed.slab_phases, in_slabs);
        if (within_node) expect_paths(run.halos, *within_node, on_two_nodes);
      }
    }
  }

 private:
  /// The last axis is cut in two where the ranks allow it, and eight ranks make 2 x 2 x 2 blocks.
  ComputeSettings settings_for(const RoutedCase& routed, const Grid& grid, HaloOptions options) const {
    const Index along_last = world().size() % 2 == 0 ? 2 : 1;
    const Index3 others = squarest_blocks(static_cast<int>(world().size() / along_last));
    options.limits.least_window_bytes = 0;
    options.limits.most_chunk_bytes = 8192;
    ComputeSettings settings;
    settings.precision = routed.precision;
    settings.decomposition = grid.dimensions == 3 ? Index3{others[1], others[0], along_last}
                                                  : Index3{product(others), along_last, 1};
    settings.fused_steps = routed.fused_steps;
    settings.loopback = true;
    settings.slab_phases = routed.slab_phases;
    settings.halo_route = options.route;
    settings.shared_memory = options.shared_memory;
    settings.halo_limits = options.limits;
    return settings;
  }

  static void expect_paths(const HaloReport& report, HaloPath within_node, bool on_two_nodes) {
    EXPECT_THAT(report.fallbacks, testing::IsEmpty());
    EXPECT_EQ(report.bytes_between_nodes > 0, on_two_nodes);
    double all_bytes = 0;
    for (const auto& [path, bytes] : report.bytes) all_bytes += bytes;
    std::map<HaloPath, double> expected{{within_node, all_bytes - report.bytes_between_nodes}};
    expected[within_node == HaloPath::device ? HaloPath::device : HaloPath::messages] +=
        report.bytes_between_nodes;
    std::erase_if(expected, [](const auto& entry) { return entry.second == 0; });
    EXPECT_EQ(report.bytes, expected);
  }
};

TEST_P(ParallelRouteBits, ByMessages) { check({.shared_memory = false}, HaloPath::messages); }

TEST_P(ParallelRouteBits, ThroughAWindow) { check({}, HaloPath::window); }

TEST_P(ParallelRouteBits, FromPeersOnOneCard) { check({.route = HaloRoute::peer}, HaloPath::peer); }

TEST_P(ParallelRouteBits, FromPeersAsOnOtherCards) {
  check({.route = HaloRoute::peer, .limits = {.copies_within_card = true}}, HaloPath::peer);
}

TEST_P(ParallelRouteBits, ByTheFastestRoute) { check({.route = HaloRoute::automatic}, {}); }

TEST_P(ParallelRouteBits, WithDirectExchange) {
  if (on_gpu() && !mpi_is_cuda_aware()) GTEST_SKIP() << "this MPI is not CUDA-aware";
  check({.route = HaloRoute::device}, HaloPath::device);
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelRouteBits);

}  // namespace
}  // namespace halocline::test
