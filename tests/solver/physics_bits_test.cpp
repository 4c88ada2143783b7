// The matrix of the same bits for walls, media, flows, long steps and three dimensions. Every layout, depth
// and back end is compared with plain steps on one CPU rank, which tests/app compares with exact solutions
// and with a NumPy solver.
#include <fmt/format.h>

#include "io/case_reader.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "solver/balance.hpp"
#include "solver/integrator.hpp"
#include "solver/probes.hpp"
#include "solver/starting_point.hpp"
#include "tests/support/backend_test.hpp"

namespace halocline::test {
namespace {

using Overrides = std::vector<std::string>;

constexpr const char* base_case = R"(
grid: {cells: [53, 38], size: [1.3, 1], origin: [-0.2, 0]}
physics: {diffusivity: 0.02}
initial: random(1) + x*y
time: {steps: 19}
output: {probes: {inside: [0.31, 0.77], corner: [1.1, 0]}}
)";

const Overrides x_walls{"boundaries.x_min={value: 2 + sin(90*t + 5*y)}",
                        "boundaries.x_max={transfer: 3 + y + t, ambient: -1}"};
const Overrides y_walls{"boundaries.y_min=[{where: x < 0.4, value: x}, {flux: 0.1*cos(70*t)}]",
                        "boundaries.y_max={flux: -0.2}"};
const Overrides z_walls{"boundaries.z_min={value: x - y + t}", "boundaries.z_max={transfer: 2, ambient: x}"};
const Overrides medium{"physics.conductivity=0.02*random(2)*(random(3) > 0.1)",
                       "physics.heat_capacity=1 + random(4)", "physics.source=x", "physics.decay=y"};
const Overrides uniform_medium{"physics.conductivity=0.03", "physics.heat_capacity=2", "physics.source=3",
                               "physics.decay=0.5"};
const Overrides long_steps{"time.scheme=rkl2", "time.dt=0.9", "time.steps=2"};
const Overrides controlled_steps{"time.scheme=rkl2", "time.tolerance=0.03", "time.steps=5"};
const Overrides swirl{"physics.velocity=[sin(7*y) + x/3, cos(5*x)]", "time.steps=3"};
const Overrides cube{
    "grid.cells=[17, 14, 13]",     "grid.size=[1.3, 1, 0.9]",
    "grid.origin=[-0.2, 0, 0]",    "time.steps=7",
    "initial=random(1) + x*y - z", "output.probes={inside: [0.31, 0.77, 0.4], corner: [1.1, 0, 0.9]}"};
const Overrides swirl_in_cube{"physics.velocity=[sin(7*y), cos(5*z), x - 0.5]", "time.steps=2"};

Overrides join(std::initializer_list<Overrides> lists) {
  Overrides all;
  for (const Overrides& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// The checksum, the clock, and what a history row would add.
using Fingerprint = std::tuple<std::uint64_t, double, std::vector<double>, std::vector<double>>;

Fingerprint run_case(Backend& backend, const Communicator& communicator, const Case& setup,
                     const Plan& plan) {
  Block block(backend, communicator, setup, make_layout(setup, communicator.size()));
  Integrator integrator(block, plan, start_afresh(block, plan).state.course);
  integrator.note_range(block.field.survey(), 0);
  Clock clock;
  while (!plan.schedule.finished(clock)) clock = integrator.advance(clock, 1000).arrival;
  const Survey survey = block.field.survey();
  EXPECT_TRUE(survey.finite());
  return {survey.checksum(), clock.time, measure_balance(block, clock.time), read_probes(block, clock.time)};
}

class ParallelPhysicsBits : public BackendTest {
 protected:
  void check(const Overrides& overrides, const std::vector<int>& depths = {1, 2, max_fused_steps}) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      Case setup = parse_case(base_case, {.file = "case.yaml", .overrides = overrides});
      setup.compute.precision = precision;
      setup.compute.fused_steps = 1;
      const Plan plan = make_plan(setup);
      const Fingerprint expected = run_case(*make_cpu_backend(), world().split(world().rank()), setup, plan);
      for (const Index3& blocks : arrangements(setup)) {
        for (const int depth : depths) {
          setup.compute.decomposition = blocks;
          setup.compute.fused_steps = depth;
          setup.compute.loopback = depth == 2;
          EXPECT_EQ(run_case(backend(), world(), setup, plan), expected)
              << fmt::format("{} blocks at depth {} in {}\n{}", setup.grid.describe(blocks), depth,
                             name_of(precision), setup.text);
        }
      }
    }
  }

 private:
  /// All that fit. In 3D, those that cut two axes are left out where the ranks can cut three.
  std::vector<Index3> arrangements(const Case& setup) const {
    const Index least = Equation::of(setup).kind.radius();
    const Index ranks = world().size();
    std::vector<Index3> all;
    Box{{1, 1, 1}, {ranks + 1, ranks + 1, ranks + 1}}.for_each_cell([&](const Index3& blocks) {
      const auto fits = [&](int axis) {
        return blocks[axis] == 1 || blocks[axis] * least <= setup.grid.cells[axis];
      };
      const bool spared = ranks == 8 && std::ranges::count(blocks, 1) > 0;
      if (product(blocks) == ranks && fits(0) && fits(1) && fits(2) && !spared) all.push_back(blocks);
    });
    return all;
  }
};

TEST_P(ParallelPhysicsBits, WithWalls) {
  check(join({x_walls, y_walls}), {1, 2, 3, 7, 11, max_fused_steps});
  check(x_walls);
  check(y_walls);
}

TEST_P(ParallelPhysicsBits, InAMedium) {
  check(medium);
  check(join({medium, x_walls, y_walls}), {1, 2, 5, max_fused_steps});
  check(join({uniform_medium, y_walls}));
}

TEST_P(ParallelPhysicsBits, WithLongSteps) {
  check(long_steps);
  check(join({long_steps, x_walls, y_walls}));
  check(join({controlled_steps, medium, x_walls}));
}

TEST_P(ParallelPhysicsBits, InAFlow) {
  check(swirl, {1, 2});
  check(join({swirl, x_walls, y_walls}), {1});
  check(join({swirl, medium, x_walls}), {2});
  check(join({{"time.scheme=rk3"}, medium, y_walls}));
}

TEST_P(ParallelPhysicsBits, OnBlocksNarrowerThanAStepsHalo) {
  for (const std::string cells : {"[14, 3]", "[1, 15]", "[15, 1]", "[2, 2]"}) {
    const Overrides grid{"grid.cells=" + cells};
    check(join({grid, x_walls, y_walls}));
    check(join({grid, medium, x_walls, long_steps}));
    check(join({grid, swirl, y_walls}), {2});
    check(join({grid, swirl, medium, x_walls}), {1});
  }
}

/// Several tiles of every kernel, and on a GPU, strips between the walls' tiles.
TEST_P(ParallelPhysicsBits, OnLargeGrids) {
  const Overrides grid{"grid.cells=[601, 233]"};
  check(join({{on_gpu() ? "grid.cells=[3001, 2503]" : "grid.cells=[613, 431]"}, x_walls, y_walls}),
        {max_fused_steps});
  check(join({grid, medium, x_walls}), {max_fused_steps});
  check(join({grid, long_steps, y_walls, {"time.dt=0.004"}}), {max_fused_steps});
  check(join({grid, swirl, y_walls}), {1});
  if (!on_gpu()) return;
  // Large enough for the kernels that know of no walls to take the middle.
  const Overrides wide{"grid.cells=[1501, 1303]", "time.steps=1"};
  check(join({wide, medium, x_walls, y_walls, long_steps, {"time.dt=1e-3", "time.steps=1"}}),
        {max_fused_steps});
  check(join({swirl, wide, x_walls, y_walls}), {1});
  check(join({cube, {"grid.cells=[401, 331, 211]"}, x_walls, y_walls, z_walls}), {3});
}

TEST_P(ParallelPhysicsBits, InThreeDimensions) {
  check(cube);
  check(join({cube, x_walls, y_walls, z_walls}));
  check(join({cube, medium, z_walls}), {2});
  check(join({cube, long_steps, y_walls}), {1});
  check(join({cube, medium, controlled_steps, x_walls}), {1});
  check(join({cube, swirl_in_cube, x_walls, z_walls}), {2});
  check(join({cube, swirl_in_cube, medium, y_walls, {"grid.cells=[9, 4, 5]"}}), {1});
}

TEST_P(ParallelPhysicsBits, OnSeveralColumnsInThreeDimensions) {
  const Overrides grid{on_gpu() ? "grid.cells=[131, 97, 61]" : "grid.cells=[21, 40, 37]"};
  check(join({cube, grid}), {3});
  check(join({cube, grid, x_walls, y_walls, z_walls}), {3});
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelPhysicsBits);

}  // namespace
}  // namespace halocline::test
