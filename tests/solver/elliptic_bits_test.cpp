// Tests that steady solves and implicit steps are identical bit for bit on any ranks and back end. tests/app
// compares the results of one CPU rank with exact solutions and with SciPy.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/case_runs.hpp"
#include "tests/support/layouts.hpp"

namespace halocline::test {
namespace {

const Overrides steady_solve{"time.scheme=steady", "time.tolerance=1e-4", "physics.source=random(6) - x"};
const Overrides fixed_x_walls{"boundaries.x_min={value: 2 + y}",
                              "boundaries.x_max={transfer: 3, ambient: -1}"};
const Overrides porous{"materials.rock={where: random(8) < 0.35, void: true}", "physics.source=0",
                       "output.probes="};

class ParallelEllipticBits : public BackendTest {
 protected:
  /// Compares the first and the last arrangement of blocks, and the squarest, with one CPU rank. They take
  /// turns in how early the root takes a level: at once, as late as it can, and in between.
  elliptic::EllipticKernels::Use check(const Overrides& overrides, Precision precision = Precision::float64) {
    Case setup = case_of(overrides, precision);
    const Fingerprint expected = reference_of(world(), setup);
    const std::vector<Index3> all =
        all_arrangements(setup.grid.cells, world().size(), setup.physics.flows() ? 2 : 1);
    const Index3 squarest =
        std::ranges::min(all, {}, [](const Index3& one) { return one[0] + one[1] + one[2]; });
    elliptic::EllipticKernels::Use use;
    for (const Index3& blocks : {all.front(), all.back(), squarest}) {
      setup.compute.decomposition = blocks;
      setup.compute.halo_limits.gathered_cells = std::array<Index, 4>{0, 1 << 15, 100, 0}.at(turn_ % 4);
      setup.compute.loopback = turn_ % 2 == 0;
      setup.compute.halo_route = turn_ % 5 == 0 ? HaloRoute::peer : HaloRoute::host;
      ++turn_;
      const CaseRun run = run_case(backend(), world(), setup);
      use = run.solver_use;
      EXPECT_EQ(run.fingerprint, expected)
          << fmt::format("{} blocks, gathered at {} cells\n{}", setup.grid.describe(blocks),
                         setup.compute.halo_limits.gathered_cells, setup.text);
    }
    return use;
  }

 private:
  std::size_t turn_ = 0;
};

TEST_P(ParallelEllipticBits, WithSeparableEquations) {
  check(join({steady_solve, fixed_x_walls}));
  check(join({steady_solve, stretched, {"physics.decay=1e-9"}}), Precision::float32);
  check(join({steady_solve, {"physics.source=0.1*sin(2*pi*y)", "grid.cells=[3, 41]"}}));
  check(join(
      {cube, steady_solve, fixed_x_walls, {"grid.size=[1.3, 1, 0.9]", "physics.diffusivity=[1, 2, 300]"}}));
}

TEST_P(ParallelEllipticBits, WithMaterialsAndPockets) {
  check(join({steady_solve, parts, stretched}));
  check(join({steady_solve, porous, fixed_x_walls}), Precision::float32);
  check(join({cube, steady_solve, parts, parts_in_cube, {"materials.core.conductivity=1e4"}}));
  check(join({cube, steady_solve, porous, fixed_x_walls, {"materials.rock.where=random(8) < 0.6"}}));
}

/// Most ranks hold no cell of the second level, and the ghost cells span several blocks and periods.
TEST_P(ParallelEllipticBits, OnBlocksOfOneCell) {
  const Overrides row{fmt::format("grid.cells=[{}, 2]", world().size() + 1), "physics.decay=0.1"};
  check(join({steady_solve, row}));
  check(join({steady_solve, row, {"physics.diffusivity=0.1 + random(2)"}}));
}

TEST_P(ParallelEllipticBits, InImplicitSteps) {
  const Overrides implicit{"time.scheme=implicit", "time.tolerance=0.03", "time.steps=2"};
  check(join({implicit, x_walls, y_walls, {"time.dt=0.3", "time.steps=1"}}));
  check(join({swirl, implicit, medium, y_walls}), Precision::float32);
}

/// On a GPU, the grids span several tiles of the fused kernels.
TEST_P(ParallelEllipticBits, InFusedSweeps) {
  if (!on_gpu()) return;
  for (const Overrides& grid :
       {Overrides{"grid.cells=[1201, 433]"}, join({cube, {"grid.cells=[131, 97, 61]"}})}) {
    for (const Overrides& physics :
         {fixed_x_walls, join({stretched, {"physics.decay=1"}}), join({porous, fixed_x_walls})}) {
      const elliptic::EllipticKernels::Use use = check(join({grid, steady_solve, physics}));
      EXPECT_GT(use.fused_smoothings, 0);
      EXPECT_TRUE(world().any(use.batched_operations > 0));
    }
  }
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelEllipticBits);

TEST(InstructionSets, AllGiveTheSameBitsInMultigrid) {
  const std::vector<cpu::InstructionSet> sets = cpu::available_instruction_sets();
  if (sets.size() < 2) GTEST_SKIP() << "this processor has only one instruction set";
  const Communicator alone = Communicator::alone();
  for (const Overrides& overrides :
       {join({steady_solve, fixed_x_walls, stretched}), join({steady_solve, parts})}) {
    const Case setup = case_of(overrides, Precision::float64);
    const CaseRun first = run_case(*make_cpu_backend(sets.front()), alone, setup);
    for (const cpu::InstructionSet instructions : std::span(sets).subspan(1))
      EXPECT_EQ(run_case(*make_cpu_backend(instructions), alone, setup).fingerprint, first.fingerprint)
          << setup.text;
  }
}

}  // namespace
}  // namespace halocline::test
