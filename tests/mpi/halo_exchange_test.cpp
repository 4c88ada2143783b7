#include "mpi/halo_exchange.hpp"

#include "kernels/field.hpp"
#include "mpi/session.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/reference.hpp"

namespace halocline::test {
namespace {

class ParallelExchange : public BackendTest {
 protected:
  /// The ghosts start as NaN, and each must end as the cell that it is the periodic image of.
  void check_exchange(const Decomposition& decomposition, HaloRoute route) {
    const HaloLayout layout(decomposition, true);
    const int depth = layout.fitting_depth(max_fused_steps);
    const Box owned = decomposition.owned(world().rank());
    const Field field(backend(), owned.grown(layout.margin(depth)), Precision::float64);
    const Reference reference(decomposition.cells(), Precision::float64);
    reference.upload(backend(), field.view(), owned);
    HaloExchange exchange(backend(), world(), layout.links(world().rank(), depth), Precision::float64, route);
    exchange.begin({&field.view(), 1});
    exchange.finish({&field.view(), 1});
    EXPECT_EQ(reference.differences(backend(), field.view(), field.view().box), 0);
  }

  void check_all_layouts(HaloRoute route) {
    // The second has messages far beyond MPI's eager limit.
    for (const Index3& cells : {Index3{23, 17, 1}, Index3{120, 3001, 1}}) {
      for (int across = 1; across <= world().size(); ++across) {
        if (world().size() % across == 0)
          check_exchange({cells, {across, world().size() / across, 1}}, route);
      }
    }
  }
};

TEST_P(ParallelExchange, FillsEveryGhostThroughTheHost) { check_all_layouts(HaloRoute::host); }

HALOCLINE_ON_BOTH_BACKENDS(ParallelExchange);

class ParallelDirectExchange : public ParallelExchange {};

TEST_P(ParallelDirectExchange, FillsEveryGhost) {
  if (on_gpu() && !mpi_is_cuda_aware()) GTEST_SKIP() << "this MPI is not CUDA-aware";
  check_all_layouts(HaloRoute::device);
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelDirectExchange);

}  // namespace
}  // namespace halocline::test
