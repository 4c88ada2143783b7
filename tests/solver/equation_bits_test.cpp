// Tests that several fields and equations have the same bits for every layout, depth and back end, as unfused
// steps on one CPU rank have. tests/app compares those with exact solutions.
#include <fmt/format.h>

#include "tests/support/backend_test.hpp"
#include "tests/support/equation_cases.hpp"
#include "tests/support/layouts.hpp"

namespace halocline::test {
namespace {

class ParallelEquationBits : public BackendTest {
 protected:
  /// The arrangements of blocks take the depths and the precisions in turn. Returns whether a fused kernel
  /// ran.
  bool check(const Overrides& overrides, const std::vector<int>& depths = {1}) {
    const std::array setups{case_of(overrides, Precision::float64), case_of(overrides, Precision::float32)};
    std::vector<Index3> arrangements = all_arrangements(setups[0].grid.cells, world().size(), 2);
    if (constexpr Index3 cubic{2, 2, 2}; std::ranges::count(arrangements, cubic) > 0) arrangements = {cubic};
    const std::array expected{reference_of(world(), setups[0]), reference_of(world(), setups[1])};
    bool has_fused = false;
    for (std::size_t turn = 0; turn < std::max(arrangements.size(), 2 * depths.size()); ++turn) {
      Case setup = setups.at(turn % 2);
      setup.compute.decomposition = arrangements[turn % arrangements.size()];
      setup.compute.fused_steps = depths[turn / 2 % depths.size()];
      setup.compute.loopback = turn % 4 == 1;
      setup.compute.overlap = turn % 4 != 2;
      const CaseRun run = run_case(backend(), world(), setup);
      has_fused = has_fused || run.has_fused_formula;
      EXPECT_EQ(run.fingerprint, expected.at(turn % 2))
          << fmt::format("{} blocks at depth {} in {}\n{}", setup.grid.describe(*setup.compute.decomposition),
                         *setup.compute.fused_steps, name_of(setup.compute.precision), setup.text);
    }
    return has_fused;
  }

  /// Wide enough for several strips.
  static Overrides for_fusing() { return {on_gpu() ? "grid.cells=[301, 97]" : "grid.cells=[53, 38]"}; }
};

TEST_P(ParallelEquationBits, WithReactions) {
  EXPECT_EQ(check(join({gray_scott, for_fusing(), {"time.steps=41"}}), {max_fused_steps, 3}), on_gpu());
  EXPECT_EQ(check(join({gray_scott, for_fusing(), walls_of_both, {"time.dt=0.1"}}), {max_fused_steps, 1}),
            on_gpu());
  check(join({gray_scott, walls_of_both, void_of_one, stretched, {"time.steps=9"}}));
  check(join({gray_scott, {"grid.cells=[40, 3]", "time.dt=0.1"}}), {max_fused_steps});
}

TEST_P(ParallelEquationBits, WithMeltingAndRadiation) {
  check(join({nonlinear, x_radiates}), {2});
  check(join({nonlinear,
              x_radiates,
              parts,
              {"materials.pipe.surface={emissivity: 0.1, ambient: 300}",
               "materials.gap.surface=", "time.steps=5"}}));
  const Overrides melting{
      "physics={conductivity: 0.02, heat_capacity: 1 + x, latent_heat: {value: 2, between: [0.4, 0.6]}}"};
  EXPECT_EQ(check(join({melting, for_fusing()}), {max_fused_steps}), on_gpu());
}

TEST_P(ParallelEquationBits, WithLongSteps) {
  EXPECT_EQ(check(join({gray_scott, for_fusing(), {"time.scheme=rkl2", "time.dt=3", "time.steps=2"}}),
                  {max_fused_steps}),
            on_gpu());
  check(join({nonlinear, x_radiates, controlled_steps, {"time.steps=3"}}));
}

TEST_P(ParallelEquationBits, WithImplicitStepsAndSteadyStates) {
  check(join({gray_scott,
              void_of_one,
              {"fields.A.source=50*(B - A^2)", "fields.B.source=50*(A^2 - B)",
               "time={scheme: implicit, dt: 1, steps: 2}"}}));
  const Overrides small{"grid.cells=[17, 14]"};
  check(join({gray_scott, walls_of_both, small, {"time={scheme: implicit, steps: 1, tolerance: 0.1}"}}));
  check(join({small,
              {"physics={conductivity: 1 + u/9}", "boundaries={x_min: {value: 3}, x_max: {flux: -u^2}}",
               "time={scheme: steady, tolerance: 0.1}"}}));
}

TEST_P(ParallelEquationBits, InAGivenFlow) {
  const Overrides flowing{"physics={diffusivity: 1e-3, source: u*(1 - u), velocity: [cos(9*t)*y, 0.3]}",
                          "time.steps=4"};
  EXPECT_EQ(check(join({flowing, for_fusing()}), {1, 2}), on_gpu());
  check(join({nonlinear, x_radiates, {"physics.stream_function=sin(3*x + y - t)", "time.steps=2"}}), {2});
}

TEST_P(ParallelEquationBits, InAComputedFlow) {
  check(join({gray_scott,
              walls_of_both,
              {"grid.cells=[21, 16]", "time.steps=2",
               "flow={viscosity: 0.01, initial: [y, x], boundaries: {default: no_slip}}",
               "flow.buoyancy=[{field: A, gravity: [0, -1], expansion: 1}, {field: B, gravity: [1, -1], "
               "expansion: -2}]"}}));
}

TEST_P(ParallelEquationBits, InThreeDimensions) {
  check(join({cube, nonlinear, x_radiates, {"boundaries.z={flux: 300 - u}", "time.steps=4"}}), {1, 2});
  check(join({cube, gray_scott, {"physics={velocity: [0.01*cos(t), 0.02*z, -0.01]}", "time.steps=2"}}), {2});
}

/// The spot is smooth in most steps, and in a few the host takes over.
TEST_P(ParallelEquationBits, OfALinearCaseWithALargeMovingSpot) {
  const std::string spot = "exp(-((x - 9*t)^2 + (y - 0.5)^2)/0.1) * (t < 0.021)";
  check(join({cube,
              {"grid.cells=[61, 47, 5]", "time.steps=21", "time.dt=0.002", "boundaries.z_min=insulated",
               "boundaries.z_max=[{where: y > 0.9, value: x*t}, {flux: '" + spot + "'}]"}}),
        {max_fused_steps});
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelEquationBits);

}  // namespace
}  // namespace halocline::test
