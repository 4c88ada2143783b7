#include "mpi/halo_exchange.hpp"

#include "kernels/fields/field.hpp"
#include "mpi/session.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/layouts.hpp"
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
    // The second grid has messages far beyond MPI's eager limit.
    for (const Index3& cells : {Index3{23, 17, 1}, Index3{120, 3001, 1}}) {
      for (const Index3& blocks : all_arrangements(cells, world().size()))
        check_exchange({cells, blocks}, route);
    }
  }

  /// One exchange carries a field of each location. Each value is a label made from its field and its place.
  void check_all_locations(const Grid& grid, const Index3& blocks) {
    const HaloLayout layout(Decomposition(grid.cells, blocks), true, grid.walled);
    const int depth = layout.fitting_depth(2);
    std::vector<Field> fields;
    std::vector<FieldView> views;
    for (const Location location : all_locations) {
      views.push_back(
          fields.emplace_back(backend(), layout.stored(world().rank(), depth), Precision::float64, location)
              .view());
      SlabTransfer(backend(), views.back().box, Precision::float64)
          .upload(views.back(), layout.owned(world().rank(), location), [&](const FieldView& slab) {
            slab.box.for_each_cell(
                [&](const Index3& at) { *slab.at<double>(at) = label(grid, location, at); });
          });
    }
    HaloExchange exchange(backend(), world(), layout.links(world().rank(), depth), Precision::float64,
                          HaloRoute::host, static_cast<int>(views.size()));
    exchange.begin(views);
    exchange.finish(views);
    for (const FieldView& view : views) expect_labels(grid, view);
  }

 private:
  static double label(const Grid& grid, Location location, Index3 at) {
    const Index3 counts = grid.counts(location);
    for (int axis = 0; axis < axis_count; ++axis) at[axis] = wrap(at[axis], counts[axis]);
    return static_cast<double>(global_index(at, counts) * 4 + static_cast<int>(location));
  }

  /// Every stored value must equal its label. Values beyond an upper wall are not checked, but those on
  /// the wall's own faces are.
  void expect_labels(const Grid& grid, const FieldView& view) {
    Box box = view.box;
    for (int axis = 0; axis < axis_count; ++axis) {
      if (grid.walled[axis]) box.upper[axis] = std::min(box.upper[axis], grid.counts(view.location)[axis]);
    }
    Index right = 0;
    SlabTransfer(backend(), box, view.precision).download(view, box, [&](const FieldView& slab) {
      slab.box.for_each_cell(
          [&](const Index3& at) { right += *slab.at<double>(at) == label(grid, view.location, at) ? 1 : 0; });
    });
    EXPECT_EQ(right, box.volume());
  }
};

TEST_P(ParallelExchange, CarriesFieldsAtCentresAndOnFacesTogether) {
  using Walls = std::array<bool, axis_count>;
  for (const Walls& walled : {Walls{}, Walls{true, false, true}, Walls{true, true, true}}) {
    const Grid grid{.dimensions = 3, .cells = {15, 9, 8}, .walled = walled};
    for (const Index3& blocks : all_arrangements(grid.cells, world().size()))
      check_all_locations(grid, blocks);
  }
}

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
