// Tests that plain diffusion gives identical results, bit for bit. Every layout, depth and back end is
// compared with one serial reference, on whatever number of ranks the tests are started.
#include "mpi/session.hpp"
#include "solver/transport/transport_trial.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/reference.hpp"

namespace halocline::test {
namespace {

/// A prime above twice the deepest pass, so that every depth has full passes and a remainder.
constexpr Index matrix_steps = 37;

class ParallelSameBits : public BackendTest {
 protected:
  enum class Variant { plain, loopback, no_overlap, device_halos };

  static ComputeSettings settings_of(Precision precision, std::optional<int> depth, Variant variant) {
    ComputeSettings settings;
    settings.precision = precision;
    settings.fused_steps = depth;
    settings.loopback = variant == Variant::loopback;
    settings.overlap = variant != Variant::no_overlap;
    settings.halo_route = variant == Variant::device_halos ? HaloRoute::device : HaloRoute::host;
    return settings;
  }

  void check_grid(const Index3& cells, const DiffusionRates& numbers,
                  const std::vector<std::optional<int>>& depths, const std::vector<Variant>& variants,
                  Index steps = matrix_steps) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      const Reference initial(cells, precision);
      Reference expected = initial;
      expected.advance(steps, numbers);
      for (const Index3& blocks : all_arrangements(cells, world().size())) {
        for (const std::optional<int> depth : depths) {
          for (const Variant variant : variants) {
            SCOPED_TRACE(testing::Message()
                         << cells[0] << " x " << cells[1] << " in " << name_of(precision) << ", " << blocks[0]
                         << " across, depth " << testing::PrintToString(depth) << ", variant "
                         << static_cast<int>(variant));
            check_run({cells, blocks}, settings_of(precision, depth, variant), numbers, steps, initial,
                      expected);
          }
        }
      }
    }
  }

  void check_run(const Decomposition& decomposition, const ComputeSettings& settings,
                 const DiffusionRates& numbers, Index steps, const Reference& initial,
                 const Reference& expected) {
    const HaloLayout layout(decomposition, settings.loopback);
    Subdomain subdomain(backend(), world(), grid_of(layout), layout, settings.precision);
    TransportTrial trial(subdomain, settings, Equation::diffusion(numbers));
    if (settings.fused_steps) {
      EXPECT_EQ(trial.stages_per_round(), layout.fitting_depth(*settings.fused_steps));
    }
    initial.upload(backend(), trial.field(), subdomain.owned());
    trial.advance(steps);
    EXPECT_EQ(expected.differences(backend(), trial.field(), subdomain.owned()), 0);
  }

  static std::vector<std::optional<int>> every_depth() {
    std::vector<std::optional<int>> depths{std::nullopt};
    for (int depth = 1; depth <= max_fused_steps; ++depth) depths.emplace_back(depth);
    return depths;
  }
};

/// The first grid's size depends on the rank count, so that some blocks are one cell wide on any number.
TEST_P(ParallelSameBits, OnTinyGrids) {
  const Index3 blocks = squarest_blocks(world().size());
  const std::vector variants{Variant::plain, Variant::loopback};
  check_grid({blocks[1] + 1, blocks[0] + 1, 1}, {0.21, 0.17, 0}, every_depth(), variants);
  check_grid({1, 9, 1}, {0, 0.45, 0}, {1, 5, max_fused_steps}, variants);
}

TEST_P(ParallelSameBits, OnUnevenBlocksAtEveryDepth) {
  check_grid({101, 67, 1}, {0.11, 0.33, 0}, every_depth(),
             {Variant::plain, Variant::loopback, Variant::no_overlap});
}

TEST_P(ParallelSameBits, WithDirectExchange) {
  if (on_gpu() && !mpi_is_cuda_aware()) GTEST_SKIP() << "this MPI is not CUDA-aware";
  check_grid({101, 67, 1}, {0.11, 0.33, 0}, every_depth(), {Variant::device_halos});
}

TEST_P(ParallelSameBits, OnBlocksWithAWideInterior) {
  check_grid({613, 431, 1}, {0.31, 0.13, 0}, {7, max_fused_steps}, {Variant::plain, Variant::loopback});
}

/// On a GPU, tiles take the first grid and bricks the second.
TEST_P(ParallelSameBits, OnAVeryTallGrid) {
  check_grid({16, 262144, 1}, {0.01, 0.43, 0}, {1}, {Variant::plain}, 2);
  check_grid({8, 262144, 1}, {0.01, 0.43, 0}, {max_fused_steps}, {Variant::plain}, max_fused_steps + 1);
}

TEST_P(ParallelSameBits, InTheChecksumAndTheMean) {
  const Grid grid{.cells = {101, 67, 1}};
  const Reference reference(grid.cells, Precision::float64);
  const auto add_all = [&](auto reduction) {
    for (Index index = 0; index < grid.cell_count(); ++index)
      reduction.add(reference(index % 101, index / 101), index);
    return reduction;
  };
  const FieldStatistics expected = add_all(FieldStatistics{});
  const FixedPointSum sum = add_all(FixedPointSum(expected.magnitude()));
  for (const Index3& blocks : all_arrangements(grid.cells, world().size())) {
    const Subdomain subdomain(backend(), world(), grid, HaloLayout({grid.cells, blocks}, false),
                              Precision::float64);
    const Field field(backend(), subdomain.owned(), Precision::float64);
    reference.upload(backend(), field.view(), subdomain.owned());
    const FieldStatistics statistics = subdomain.statistics(field.view());
    EXPECT_EQ(statistics.checksum(), expected.checksum());
    EXPECT_EQ(subdomain.mean(field.view(), statistics), sum.mean(grid.cell_count()));
  }
}

TEST_P(ParallelSameBits, AndTheTextbookAgreesToRoundOff) {
  const Index3 cells{101, 67, 1};
  for (const DiffusionRates& numbers : {DiffusionRates{0.3, 0.15, 0}, DiffusionRates{1e-4, 0.4, 0}}) {
    const HaloLayout layout(Decomposition::best(cells, world().size()).value(), false);
    Subdomain subdomain(backend(), world(), grid_of(layout), layout, Precision::float64);
    TransportTrial trial(subdomain, {}, Equation::diffusion(numbers));
    Reference reference(cells, Precision::float64);
    reference.upload(backend(), trial.field(), subdomain.owned());
    trial.advance(200);
    reference.advance_by_textbook(200, numbers);
    EXPECT_EQ(reference.differences(backend(), trial.field(), subdomain.owned(), 1e-14), 0);
  }
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelSameBits);

}  // namespace
}  // namespace halocline::test
