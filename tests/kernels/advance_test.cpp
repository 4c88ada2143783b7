#include <gmock/gmock.h>

#include <random>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/fields/field.hpp"
#include "kernels/transport/transport_kernels.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/reference.hpp"

namespace halocline::test {
namespace {

constexpr std::array precisions{Precision::float64, Precision::float32};
constexpr std::array<DiffusionRates, 2> either_axis_leading{{{0.29, 0.17, 0}, {0.05, 0.41, 0}}};

struct Steps {
  int count;
  DiffusionRates numbers;
};

using Kernels = std::set<TransportKernel>;

/// Takes one pass, and returns the kernels that ran.
Kernels take_pass(Backend& backend, const Field& source, const Field& target, const Box& region,
                  const Steps& steps) {
  const std::vector stages(steps.count, Stage{.gain = 1});
  const auto kernels = make_kernels<TransportKernels>(backend);
  kernels->advance({{.conductance = steps.numbers}, {source.view()}, {target.view()}, {&region, 1}, stages});
  return kernels->used();
}

/// Checks that a pass gives the reference's bits in its regions, and writes nothing else.
Kernels check_pass(Backend& backend, const Index3& cells, const Box& region, const Steps& steps,
                   Precision precision) {
  SCOPED_TRACE(testing::Message() << cells[0] << " x " << cells[1] << ", " << steps.count << " steps, "
                                  << name_of(precision));
  const Box whole{{}, cells};
  const Field source(backend, whole, precision);
  const Field target(backend, whole, precision);
  Reference reference(cells, precision);
  reference.upload(backend, source.view(), whole);
  Kernels used = take_pass(backend, source, target, region, steps);
  reference.advance(steps.count, steps.numbers);
  EXPECT_EQ(reference.differences(backend, target.view(), region), 0);
  Index written = 0;
  visit_cells(backend, target.view(), whole,
              [&](Index, Index, double value) { written += std::isnan(value) ? 0 : 1; });
  EXPECT_EQ(written, region.volume());
  return used;
}

class Advance : public BackendTest {};

TEST_P(Advance, MatchesTheReferenceInAnyRegionAtAnyDepth) {
  std::mt19937 generator(3);
  const auto below = [&](Index limit) { return static_cast<Index>(generator() % limit); };
  Kernels used;
  for (int trial = 0; trial < 128; ++trial) {
    const Index3 cells{1 + below(trial % 3 == 0 ? 6 : 260), 1 + below(trial % 5 == 0 ? 6 : 150), 1};
    const Index3 lower{below(cells[0]), below(cells[1]), 0};
    const Box region{
        lower, {lower[0] + 1 + below(cells[0] - lower[0]), lower[1] + 1 + below(cells[1] - lower[1]), 1}};
    used.merge(check_pass(backend(), cells, region,
                          {1 + trial % max_fused_steps, either_axis_leading[trial / 16 % 2]},
                          precisions[trial / 32 % 2]));
  }
  using enum TransportKernel;
  EXPECT_THAT(used, testing::IsSupersetOf(on_gpu() ? Kernels{tiles} : Kernels{wavefront, sweeps}));
}

/// The grids are large enough for the GPU's strip kernel and for several of the CPU's tiles. Their sizes are
/// odd, so that a row wraps around in the middle of a vector load.
TEST_P(Advance, MatchesTheReferenceOnLargeOddGrids) {
  const Index3 cells = on_gpu() ? Index3{3001, 2503, 1} : Index3{2003, 301, 1};
  const Box whole{{}, cells};
  const Kernels expected{on_gpu() ? TransportKernel::strips : TransportKernel::wavefront};
  for (const Precision precision : precisions) {
    EXPECT_EQ(check_pass(backend(), cells, whole, {max_fused_steps, either_axis_leading[0]}, precision),
              expected);
    EXPECT_EQ(check_pass(backend(), cells, whole.shrunk({19, 7, 0}),
                         {max_fused_steps, either_axis_leading[1]}, precision),
              expected);
  }
}

TEST_P(Advance, KeepsAConstantFieldExactlyConstant) {
  std::mt19937_64 generator(4);
  std::uniform_real_distribution<double> uniform(0, 1);
  const Box box{{}, {4, 4, 1}};
  for (const Precision precision : precisions) {
    const Field source(backend(), box, precision);
    const Field target(backend(), box, precision);
    for (int trial = 0; trial < 500; ++trial) {
      const double constant = std::ldexp(uniform(generator) - 0.5, trial % 41 - 20);
      const double share = trial % 2 == 0 ? uniform(generator) : std::pow(uniform(generator), 8);
      fill_cells(backend(), source.view(), box, [&](Index, Index) { return constant; });
      // At the very limit of stability, where the increment's rounding error is largest.
      take_pass(backend(), source, target, box, {3, {share / 2, (1 - share) / 2, 0}});
      ASSERT_EQ(backend().fields().statistics(target.view(), box, box.upper).checksum(),
                backend().fields().statistics(source.view(), box, box.upper).checksum());
    }
  }
}

HALOCLINE_ON_BOTH_BACKENDS(Advance);

/// Covers the five-point stencil. tests/solver/physics_bits_test.cpp covers the other formulas.
TEST(InstructionSets, AllGiveTheReferencesBitsOnFivePoints) {
  const Index3 cells{131, 45, 1};
  for (const cpu::InstructionSet instructions : cpu::available_instruction_sets()) {
    for (const Precision precision : precisions) {
      for (const DiffusionRates& numbers : either_axis_leading) {
        EXPECT_EQ(check_pass(*make_cpu_backend(instructions), cells, {{}, cells}, {13, numbers}, precision),
                  Kernels{TransportKernel::wavefront});
      }
    }
  }
}

}  // namespace
}  // namespace halocline::test
