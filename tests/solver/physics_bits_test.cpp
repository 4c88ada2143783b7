// Tests that results are identical bit for bit with walls, varying media, materials, flows, RKL2 and three
// dimensions. Every layout, depth and back end is compared with unfused steps on one CPU rank, which
// tests/app in turn compares with exact solutions and with a NumPy solver.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "solver/transport/transport_problem.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/case_runs.hpp"
#include "tests/support/layouts.hpp"

namespace halocline::test {
namespace {

class ParallelPhysicsBits : public BackendTest {
 protected:
  /// Compares each arrangement of blocks, at each depth, with the reference. Returns the kernels that this
  /// rank ran, as one set for each precision.
  std::vector<KernelSet> check(const Overrides& overrides,
                               const std::vector<int>& depths = {1, 2, max_fused_steps}) {
    std::vector<KernelSet> used;
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      Case setup = case_of(overrides, precision);
      const Fingerprint expected = reference_of(world(), setup);
      used.emplace_back();
      for (const Index3& blocks : arrangements(setup)) {
        for (const int depth : depths) {
          setup.compute.decomposition = blocks;
          setup.compute.fused_steps = depth;
          setup.compute.loopback = depth == 2;
          CaseRun run = run_case(backend(), world(), setup);
          used.back().merge(run.kernels);
          EXPECT_EQ(run.fingerprint, expected)
              << fmt::format("{} blocks at depth {} in {}\n{}", setup.grid.describe(blocks), depth,
                             name_of(precision), setup.text);
        }
      }
    }
    return used;
  }

  /// Expects that in each precision, each of these kernels ran on some rank.
  void expect_ran(const std::vector<KernelSet>& used, const KernelSet& on_cpu,
                  const KernelSet& on_card) const {
    EXPECT_FALSE((on_gpu() ? on_card : on_cpu).empty());
    for (const KernelSet& own : used) {
      for (const TransportKernel kernel : on_gpu() ? on_card : on_cpu)
        EXPECT_TRUE(world().any(own.contains(kernel)))
            << "kernel " << static_cast<int>(kernel) << " did not run";
    }
  }

 private:
  /// The arrangements of blocks to test. The tests run on eight ranks only to cover 2 x 2 x 2 blocks, so
  /// where that arrangement fits, it is the only one.
  std::vector<Index3> arrangements(const Case& setup) const {
    const std::vector<Index3> all =
        all_arrangements(setup.grid.cells, world().size(), TransportProblem(setup).least_block().width);
    constexpr Index3 cubic{2, 2, 2};
    return std::ranges::count(all, cubic) > 0 ? std::vector{cubic} : all;
  }
};

using enum TransportKernel;

TEST_P(ParallelPhysicsBits, WithWalls) {
  expect_ran(check(join({x_walls, y_walls}), {1, 2, 3, 7, 11, max_fused_steps}), {sweeps}, {wall_tiles});
  check(x_walls);
  check(y_walls);
}

TEST_P(ParallelPhysicsBits, InAMedium) {
  expect_ran(check(medium), {sweeps}, {tiles});
  check(join({medium, x_walls, y_walls}), {1, 2, 5, max_fused_steps});
  check(join({uniform_medium, y_walls}));
}

TEST_P(ParallelPhysicsBits, WithLongSteps) {
  expect_ran(check(long_steps), {sweeps}, {tiles});
  expect_ran(check(join({long_steps, x_walls, y_walls})), {sweeps}, {wall_tiles});
  check(join({controlled_steps, medium, x_walls}));
  check(join({long_steps, pulsed_walls}));
}

TEST_P(ParallelPhysicsBits, InAFlow) {
  expect_ran(check(swirl, {1, 2}), {sweeps}, {tiles});
  expect_ran(check(join({swirl, x_walls, y_walls}), {1}), {sweeps}, {wall_tiles});
  check(join({swirl, medium, x_walls}), {2});
  check(join({swirl, medium, pulsed_walls}), {1});
  check(join({{"time.scheme=rk3"}, medium, y_walls}));
}

TEST_P(ParallelPhysicsBits, OnStretchedAndAxisymmetricGrids) {
  check(join({stretched, y_walls}), {1, max_fused_steps});
  check(join({axisymmetric, swirl, {"grid.edges.y=s^1.2"}}), {1});
}

TEST_P(ParallelPhysicsBits, WithMaterialsAndVoids) {
  check(join({parts, stretched}), {2, max_fused_steps});
  check(join({parts, axisymmetric, y_walls, controlled_steps}), {max_fused_steps});
  check(join({parts, swirl, x_walls}), {1});
  check(join({parts, changing_surface, y_walls, {"time.steps=5"}}), {2});
  check(join({parts, changing_surface, swirl}), {2});
}

TEST_P(ParallelPhysicsBits, WithMaterialsAndVoidsInThreeDimensions) {
  const Overrides grid{on_gpu() ? "grid.cells=[131, 97, 61]" : "grid.cells=[17, 14, 13]"};
  expect_ran(check(join({cube, grid, parts, parts_in_cube, stretched, z_walls}), {2}), {sweeps},
             {pairs, bricks});
  check(join({cube, parts, parts_in_cube, changing_surface, long_steps, {"time.dt=0.05"}}), {2});
  if (!on_gpu()) return;  // Only the GPU has a kernel for layers.
  const Overrides in_layers{"grid.cells=[131, 47, 161]", "materials.base.where=z < 0.3",
                            "materials.gap.surface={transfer: 40, ambient: y}"};
  expect_ran(check(join({cube, parts, parts_in_cube, stretched, in_layers, x_walls}), {2}), {},
             {layered_pairs, bricks});
  check(join({cube, parts, parts_in_cube, in_layers, z_walls, long_steps, {"time.dt=0.002"}}), {2});
}

/// The last grid's size depends on the rank count, so that its blocks are two cells wide on any number.
TEST_P(ParallelPhysicsBits, OnBlocksNarrowerThanAStepsHalo) {
  const Index3 blocks = squarest_blocks(world().size());
  const std::string smallest = fmt::format("[{}, {}]", 2 * blocks[0], 2 * blocks[1]);
  for (const std::string& cells : Overrides{"[14, 3]", "[1, 15]", "[15, 1]", smallest}) {
    const Overrides grid{"grid.cells=" + cells};
    check(join({grid, x_walls, y_walls}));
    check(join({grid, medium, x_walls, long_steps}));
    check(join({grid, swirl, y_walls}), {2});
    check(join({grid, swirl, medium, x_walls}), {1});
  }
}

/// The grids span several tiles of every kernel. On a GPU, the first is large enough for the strip kernel to
/// take the middle of a block, while the tile kernel takes the cells along the walls.
TEST_P(ParallelPhysicsBits, OnLargeGrids) {
  const Overrides grid{"grid.cells=[601, 233]"};
  const Index3 blocks = squarest_blocks(world().size());
  const std::string for_strips = fmt::format("grid.cells=[{}, {}]", 3001 * blocks[0], 2503 * blocks[1]);
  expect_ran(
      check(join({{on_gpu() ? for_strips : "grid.cells=[613, 431]"}, x_walls, y_walls}), {max_fused_steps}),
      {sweeps}, {strips, wall_tiles});
  check(join({grid, medium, x_walls}), {max_fused_steps});
  check(join({grid, long_steps, y_walls, {"time.dt=0.004"}}), {max_fused_steps});
  check(join({grid, swirl, y_walls}), {1});
  if (!on_gpu()) return;
  // Large enough for the kernels without walls to take the middle of a rank's block.
  const Overrides wide{fmt::format("grid.cells=[{}, {}]", 1501 * blocks[0], 1303 * blocks[1]),
                       "time.steps=1"};
  expect_ran(check(join({wide, medium, x_walls, y_walls, long_steps, {"time.dt=1e-3", "time.steps=1"}}),
                   {max_fused_steps}),
             {}, {tiles, wall_tiles});
  expect_ran(check(join({swirl, wide, x_walls, y_walls}), {1}), {}, {tiles, wall_tiles});
  expect_ran(check(join({cube, {"grid.cells=[401, 331, 211]"}, x_walls, y_walls, z_walls}), {3}), {},
             {columns, bricks});
  expect_ran(check(join({cube, {"grid.cells=[61, 53, 411]"}, z_walls}), {3}), {}, {columns, wall_columns});
}

TEST_P(ParallelPhysicsBits, InThreeDimensions) {
  expect_ran(check(cube), {sweeps}, {columns});
  expect_ran(check(join({cube, x_walls, y_walls, z_walls})), {sweeps}, {wall_columns});
  expect_ran(check(join({cube, medium, z_walls}), {1, 2}), {sweeps}, {cells, bricks});
  expect_ran(check(join({cube, long_steps, y_walls}), {1, 2}), {sweeps}, {cells, bricks});
  check(join({cube, medium, controlled_steps, x_walls}), {2});
  check(join({cube, {"time.scheme=rk3", "time.steps=2"}, medium, y_walls}), {2});
  check(join({cube, swirl_in_cube, x_walls, z_walls}), {2});
  check(join({cube, swirl_in_cube, medium, y_walls, {"grid.cells=[15, 4, 5]"}}), {1});
}

TEST_P(ParallelPhysicsBits, OnSeveralColumnsInThreeDimensions) {
  const Overrides grid{on_gpu() ? "grid.cells=[131, 97, 61]" : "grid.cells=[21, 40, 37]"};
  expect_ran(check(join({cube, grid}), {3}), {sweeps}, {columns});
  expect_ran(check(join({cube, grid, x_walls, y_walls, z_walls}), {3}), {sweeps}, {wall_columns});
  const Overrides extruded{"physics.conductivity=1 + x", "physics.heat_capacity=2 + y", "physics.source=x*y"};
  expect_ran(check(join({cube, grid, extruded, x_walls, y_walls, z_walls}), {3}), {sweeps}, {pairs, bricks});
}

/// The wavefront takes the middle of a block, and the sweeps take the cells along its walls.
TEST_P(ParallelPhysicsBits, WhereTwoKernelsShareABlock) {
  expect_ran(check(join({{"grid.cells=[331, 293]"}, x_walls, y_walls}), {3}), {wavefront, sweeps},
             {wall_tiles});
}

/// In place of {0}, a term that is zero but names every axis makes each coefficient take a whole field.
TEST_P(ParallelPhysicsBits, WhetherOrNotCoefficientsAreStoredAlongEveryAxis) {
  const Overrides in_cube = join({cube, x_walls, z_walls});
  const std::vector<std::pair<Overrides, Overrides>> cases{
      {in_cube, {"conductivity=1 + x{0}", "heat_capacity=2 + y{0}", "source=x*y{0}"}},
      {in_cube, {"conductivity=(z > 0.3){0}", "heat_capacity=(z > 0.3){0}", "source=y{0}", "decay=2{0}"}},
      {in_cube, {"conductivity=1 + y{0}", "decay=z{0}"}},
      {in_cube, {"heat_capacity=2 + z{0}", "conductivity=0.02{0}", "velocity=[y{0}, 1{0}, x{0}]"}},
      {x_walls, {"heat_capacity=2 + y{0}", "conductivity=0.02{0}", "stream_function=sin(x){0}"}}};
  for (const auto& [grid, physics] : cases) {
    const auto case_with = [&, &grid = grid, &physics = physics](const std::string& zero) {
      Overrides overrides = join({grid, {"time.steps=3"}});
      for (const std::string& line : physics)
        overrides.push_back("physics." + fmt::format(fmt::runtime(line), zero));
      Case setup = case_of(overrides, Precision::float64);
      setup.compute.fused_steps = 2;
      return setup;
    };
    const Case lean = case_with("");
    const Case whole = case_with(lean.grid.dimensions == 3 ? " + 0*x*y*z" : " + 0*x*y");
    EXPECT_EQ(run_case(backend(), world(), lean).fingerprint, run_case(backend(), world(), whole).fingerprint)
        << lean.text;
  }
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelPhysicsBits);

TEST(CoefficientMemory, CountsOnlyTheAxesAlongWhichEachVaries) {
  const auto bytes = [](const Overrides& physics) {
    const TransportProblem problem(
        case_of(join({cube, {"grid.cells=[16, 10, 7]"}, physics}), Precision::float64));
    return problem.device_bytes(make_layout(problem, 1), 0);
  };
  const auto rows_for = [&](const Overrides& physics) { return (bytes(physics) - bytes({})) / (16 * 8); };
  // The coefficients are three conductances, the inverse capacity, the source and the decay. Stretching along
  // z adds two height factors.
  EXPECT_EQ(rows_for({"physics.conductivity=1 + x", "physics.heat_capacity=2 + y", "physics.source=x*y"}),
            3 + 10 + 10 + 1);
  EXPECT_EQ(rows_for({"physics.conductivity=1 + z", "physics.decay=y*z"}), 3 * 7 + 1 + 1 + 70);
  EXPECT_EQ(rows_for({"physics.conductivity=random(1)"}), 3 * 70 + 1 + 1 + 1);
  EXPECT_EQ(rows_for({"grid.edges.z=0.9*s^2", "materials.top={where: z > 0.5, void: true}"}), 6 * 7 + 1 + 1);
  EXPECT_EQ(rows_for({"grid.edges={y: s^2, z: 0.9*s^2}"}), 4 * 10 + 1 + 1 + 2 * 7);
}

/// Each case uses a different formula. The rows are long enough for the vector loops, and leave a remainder.
TEST(InstructionSets, AllGiveTheSameBitsForEveryFormula) {
  const std::vector<cpu::InstructionSet> sets = cpu::available_instruction_sets();
  if (sets.size() < 2) GTEST_SKIP() << "this processor has only one instruction set";
  const Communicator alone = Communicator::world().split(Communicator::world().rank());
  const Overrides long_cube = join({cube, {"grid.cells=[53, 6, 5]"}, x_walls, z_walls});
  for (const Overrides& overrides :
       {join({x_walls, y_walls}), join({medium, x_walls}), long_steps, join({medium, long_steps}),
        join({swirl, x_walls}), join({swirl, medium, y_walls}), long_cube, join({long_cube, medium}),
        join({long_cube, long_steps}), join({long_cube, medium, long_steps}),
        join({long_cube, swirl_in_cube}), join({long_cube, medium, swirl_in_cube})}) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      const Case setup = case_of(overrides, precision);
      const CaseRun first = run_case(*make_cpu_backend(sets.front()), alone, setup);
      for (const cpu::InstructionSet instructions : std::span(sets).subspan(1))
        EXPECT_EQ(run_case(*make_cpu_backend(instructions), alone, setup).fingerprint, first.fingerprint)
            << name_of(instructions) << '\n'
            << setup.text;
      EXPECT_THAT(first.kernels, testing::Contains(sweeps));
    }
  }
}

}  // namespace
}  // namespace halocline::test
