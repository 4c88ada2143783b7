// The matrix behind the promise of the same bits. Every layout, depth and back end is compared with one
// serial reference, on whatever number of ranks the tests are started.
#include "mpi/session.hpp"
#include "solver/distributed_field.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/reference.hpp"

namespace halocline::test {
namespace {

/// A prime above twice the deepest pass, so that every depth has full passes and a remainder.
constexpr Index matrix_steps = 37;

class ParallelSameBits : public BackendTest {
 protected:
  std::vector<Decomposition> fitting_decompositions(const Index3& cells) const {
    std::vector<Decomposition> all;
    for (Index across = 1; across <= std::min<Index>(world().size(), cells[0]); ++across) {
      const Index up = world().size() / across;
      if (across * up == world().size() && up <= cells[1]) all.emplace_back(cells, Index3{across, up, 1});
    }
    return all;
  }

  /// Plain, loopback, no overlap, and device halos where they are possible.
  static ComputeSettings variant(Precision precision, std::optional<int> depth, int number) {
    ComputeSettings settings;
    settings.precision = precision;
    settings.fused_steps = depth;
    settings.loopback = number == 1;
    settings.overlap = number != 2;
    if (number == 3 && (!on_gpu() || mpi_is_cuda_aware())) settings.halo_route = HaloRoute::device;
    return settings;
  }

  void check_grid(const Index3& cells, const DiffusionNumbers& numbers,
                  const std::vector<std::optional<int>>& depths, int variants, Index steps = matrix_steps) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      const Reference initial(cells, precision);
      Reference expected = initial;
      expected.advance(steps, numbers);
      for (const Decomposition& decomposition : fitting_decompositions(cells)) {
        for (const std::optional<int> depth : depths) {
          for (int number = 0; number < variants; ++number) {
            SCOPED_TRACE(testing::Message() << cells[0] << " x " << cells[1] << " in " << name_of(precision)
                                            << ", " << decomposition.blocks()[0] << " across, depth "
                                            << depth.value_or(0) << ", variant " << number);
            check_run(decomposition, variant(precision, depth, number), numbers, steps, initial, expected);
          }
        }
      }
    }
  }

  void check_run(const Decomposition& decomposition, const ComputeSettings& settings,
                 const DiffusionNumbers& numbers, Index steps, const Reference& initial,
                 const Reference& expected) {
    Stepper stepper(backend(), world(), HaloLayout(decomposition, settings.loopback),
                    Equation::diffusion(numbers), settings);
    initial.upload(backend(), stepper.field(), stepper.owned());
    stepper.advance(steps, euler_stages(1));
    EXPECT_EQ(expected.differences(backend(), stepper.field(), stepper.owned()), 0);
  }

  static std::vector<std::optional<int>> every_depth() {
    std::vector<std::optional<int>> depths{std::nullopt};
    for (int depth = 1; depth <= max_fused_steps; ++depth) depths.emplace_back(depth);
    return depths;
  }
};

TEST_P(ParallelSameBits, OnTinyGrids) {
  check_grid({3, 2, 1}, {0.21, 0.17, 0}, every_depth(), 2);
  check_grid({1, 9, 1}, {0, 0.45, 0}, {1, 5, max_fused_steps}, 2);
}

TEST_P(ParallelSameBits, OnUnevenBlocksAtEveryDepth) {
  check_grid({101, 67, 1}, {0.11, 0.33, 0}, every_depth(), 4);
}

TEST_P(ParallelSameBits, OnBlocksWithAWideInterior) {
  check_grid({613, 431, 1}, {0.31, 0.13, 0}, {7, max_fused_steps}, 2);
}

TEST_P(ParallelSameBits, OnAVeryTallGrid) {
  check_grid({8, 262144, 1}, {0.01, 0.43, 0}, {1}, 1, 2);
  check_grid({8, 262144, 1}, {0.01, 0.43, 0}, {max_fused_steps}, 1, max_fused_steps + 1);
}

TEST_P(ParallelSameBits, InTheChecksumAndTheMean) {
  const Grid grid{.cells = {101, 67, 1}};
  const Reference reference(grid.cells, Precision::float64);
  const auto add_all = [&](auto reduction) {
    for (Index index = 0; index < grid.cell_count(); ++index)
      reduction.add(reference(index % 101, index / 101), index);
    return reduction;
  };
  const Survey expected = add_all(Survey{});
  const FixedPointSum sum = add_all(FixedPointSum(expected.magnitude()));
  for (const Decomposition& decomposition : fitting_decompositions(grid.cells)) {
    const Stepper stepper(backend(), world(), HaloLayout(decomposition, false), {}, {});
    reference.upload(backend(), stepper.field(), stepper.owned());
    DistributedField field(backend(), world(), grid, stepper);
    EXPECT_EQ(field.survey().checksum(), expected.checksum());
    EXPECT_EQ(field.mean(field.survey()), sum.mean(grid.cell_count()));
  }
}

TEST_P(ParallelSameBits, AndTheTextbookAgreesToRoundOff) {
  const Index3 cells{101, 67, 1};
  for (const DiffusionNumbers& numbers : {DiffusionNumbers{0.3, 0.15, 0}, DiffusionNumbers{1e-4, 0.4, 0}}) {
    Stepper stepper(backend(), world(), HaloLayout(Decomposition::best(cells, world().size()).value(), false),
                    Equation::diffusion(numbers), {});
    Reference reference(cells, Precision::float64);
    reference.upload(backend(), stepper.field(), stepper.owned());
    stepper.advance(200, euler_stages(1));
    reference.advance_by_textbook(200, numbers);
    EXPECT_EQ(reference.differences(backend(), stepper.field(), stepper.owned(), 1e-14), 0);
  }
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelSameBits);

}  // namespace
}  // namespace halocline::test
