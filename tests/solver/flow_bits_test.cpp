// Tests that a computed flow is identical bit for bit on any ranks, route and back end. tests/app compares
// the results of one CPU rank with exact solutions.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "mpi/session.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/case_runs.hpp"
#include "tests/support/layouts.hpp"

namespace halocline::test {
namespace {

const Overrides plane_flow{"grid.cells=[37, 19]", "time.steps=2", "physics=", "initial=",
                           "flow={viscosity: 0.01, initial: [random(1), 'sin(7*x) + random(2)']}"};
const Overrides flow_in_cube{"grid.cells=[17, 13, 11]", "time.steps=2", "physics=", "initial=",
                             "flow={viscosity: 0.01, initial: [random(1), z, 'sin(7*x) + random(2)']}"};
const Overrides driven{"flow.mean_velocity.x=0.4", "flow.force=[y*cos(t), x]", "flow.exact=[x, t]"};
const Overrides closed_walls{
    "flow.boundaries={x_min: {velocity: ['6*y*(1 - y)', 0.2]}, x_max: {velocity: [1, 0]}, y_min: slip, "
    "y_max: {velocity: [x, 0]}}"};
const Overrides open_walls{"flow.boundaries.x={pressure: y + t}",
                           "flow.boundaries.y_min=[{where: x < 0.3, velocity: [0.3, 1 + t]}, slip]",
                           "flow.boundaries.y_max=no_slip"};
const Overrides walls_of_cube{"flow.boundaries.x_min=[{where: z < 0.4, velocity: [1 + y, z, 0.1]}, slip]",
                              "flow.boundaries.x_max={pressure: z}",
                              "flow.boundaries.y_min=slip",
                              "flow.boundaries.y_max={velocity: [x, 0, z]}",
                              "flow.boundaries.z_min={pressure: 0}",
                              "flow.boundaries.z_max=no_slip"};
const Overrides partly_open{"flow.boundaries.y_max=[{where: x > 0.6, pressure: 0.2}, no_slip]"};
const Overrides carried_field{
    "physics={conductivity: 0.02, heat_capacity: 2, source: x}", "initial=300 + random(3)",
    "boundaries={x_min: {total_flux: 600}, x_max: {value: 301 + y}, y_max: {transfer: 1, ambient: t}}"};
const Overrides implicit_viscosity{"time.scheme=implicit", "time.dt=0.01", "time.steps=1",
                                   "flow.tolerance=1e-4"};

/// A rotor, a plate that touches a wall, and a void that crosses the edges of the grid.
const Overrides bodies{
    "materials.rotor={where: 'hypot(x - 0.3, y - 0.5) < 0.19', velocity: [(0.5 - y)*(1 + t), (x - 0.3)*(1 + "
    "t)]}",
    "materials.plate={where: 'abs(x - 0.7) < 0.04 and y < 0.2'}",
    "materials.hole={where: 'hypot(min(x, 1 - x), y - 0.95) < 0.12', void: true}"};
const Overrides bodies_in_cube{"materials.rotor.where=(x - 0.3)^2 + (y - 0.5)^2 + (z - 0.45)^2 < 0.06",
                               "materials.rotor.velocity=[0.5 - y, x - 0.3, 0]"};
const Overrides pocket{"materials.shell={where: 'abs(hypot(x - 0.7, y - 0.6) - 0.13) < 0.05'}"};
/// A skin that slides over a core, and a seal that parts the fluid along it.
const Overrides sealed_rotor{
    "materials.core={where: 'hypot(x - 0.3, y - 0.5) < 0.18'}",
    "materials.skin={where: 'hypot(x - 0.3, y - 0.5) < 0.19', velocity: [0.5 - y, x - 0.3]}",
    "materials.seal={where: 'abs(y - 0.45) < 0.04 and abs(x - 0.3) < 0.24'}"};
const Overrides conjugate_heat{"materials.plate.conductivity=0.3", "materials.plate.heat_capacity=5",
                               "materials.plate.power=1",
                               "materials.hole.surface={transfer: 2, ambient: 305}"};
const Overrides buoyant{"flow.buoyancy={gravity: [0.3, -1], expansion: 2, reference: 299}"};
const Overrides buoyant_in_cube{"flow.buoyancy={gravity: [0, 0, -1], expansion: 2}"};

class ParallelFlowBits : public BackendTest {
 protected:
  /// Compares two arrangements of blocks with one CPU rank. The checks take turns at the arrangements and at
  /// all that changes how halos travel, except for a given route.
  void check(const Overrides& overrides, Precision precision = Precision::float64,
             std::optional<HaloRoute> route = {}) {
    Case setup = case_of(overrides, precision);
    const Fingerprint expected = reference_of(world(), setup);
    const std::vector<Index3> all =
        all_arrangements(setup.grid.cells, world().size(), setup.has_scalar ? 2 : 1);
    const Index3 squarest =
        std::ranges::min(all, {}, [](const Index3& one) { return one[0] + one[1] + one[2]; });
    for (const Index3& blocks : {all[turn_ / 2 % 2 == 0 ? 0 : all.size() - 1], squarest}) {
      ComputeSettings& compute = setup.compute;
      compute.decomposition = blocks;
      compute.loopback = turn_ % 2 == 0;
      compute.halo_limits.gathered_cells = turn_ % 3 == 0 ? 0 : 1 << 15;
      compute.halo_limits.least_overlapped_cells = turn_ % 3 == 2 ? 1 << 30 : 0;
      compute.halo_limits.least_window_bytes = 0;
      compute.shared_memory = turn_ % 4 == 1;
      compute.halo_route = route.value_or(route_of_turn());
      EXPECT_EQ(run_case(backend(), world(), setup).fingerprint, expected)
          << fmt::format("{} blocks, turn {}\n{}", setup.grid.describe(blocks), turn_, setup.text);
      ++turn_;
    }
  }

 private:
  HaloRoute route_of_turn() const {
    if (turn_ % 4 == 2) return HaloRoute::peer;
    return turn_ % 4 == 3 && !on_gpu() ? HaloRoute::device : HaloRoute::host;
  }

  std::size_t turn_ = 0;
};

TEST_P(ParallelFlowBits, InAPlane) {
  check(join({plane_flow, driven}));
  check(join({plane_flow, closed_walls, stretched}), Precision::float32);
  check(join({plane_flow, open_walls, stretched, carried_field, {"time.steps=1"}}));
}

TEST_P(ParallelFlowBits, InACube) {
  check(join({cube, flow_in_cube, {"flow.boundaries.y=no_slip", "flow.mean_velocity.z=1"}}),
        Precision::float32);
  check(join({cube, flow_in_cube, walls_of_cube, stretched, carried_field}));
}

/// The blocks are wide enough to have an interior, which takes a stage and its divergence together.
TEST_P(ParallelFlowBits, WithAnInterior) {
  const Overrides one_step{"time.steps=1"};
  check(join({plane_flow, driven, one_step, {"grid.cells=[83, 79]"}}));
  check(join({plane_flow, open_walls, one_step, {"grid.cells=[83, 79]"}}));
  check(join({cube, flow_in_cube, one_step, {"grid.cells=[43, 41, 37]", "flow.boundaries.y=no_slip"}}));
}

TEST_P(ParallelFlowBits, WithImplicitViscosity) {
  check(join({plane_flow, open_walls, partly_open, implicit_viscosity, bodies, {"grid.cells=[17, 11]"}}));
  if (on_gpu() || world().size() == 4)
    check(
        join({plane_flow, open_walls, implicit_viscosity, carried_field, buoyant, {"grid.cells=[17, 11]"}}));
}

TEST_P(ParallelFlowBits, AroundBodies) {
  const Overrides one_step{"time.steps=1", "flow.tolerance=1e-5", "output.probes={near: [0.5, 0.5]}"};
  check(join({plane_flow, driven, bodies, one_step}), Precision::float32);
  check(join({plane_flow, open_walls, bodies, carried_field, conjugate_heat, buoyant, one_step}));
  check(join({plane_flow, closed_walls, sealed_rotor, pocket, one_step, {"flow.tolerance=1e-3"}}));
  check(join({cube,
              flow_in_cube,
              walls_of_cube,
              stretched,
              bodies,
              bodies_in_cube,
              carried_field,
              conjugate_heat,
              buoyant_in_cube,
              {"time.steps=1", "flow.tolerance=1e-3"}}));
}

/// The bodies lie within fused stages and fused smoothings, and in the second case across their edges too.
TEST_P(ParallelFlowBits, AroundBodiesOnLargeGrids) {
  if (!on_gpu()) return;
  const Overrides ball{"time.steps=1",
                       "materials.ball={where: '(x - 0.4)^2 + (y - 0.5)^2 + (z - 0.4)^2 < 0.02'}"};
  check(join({cube, flow_in_cube, walls_of_cube, ball, carried_field, {"grid.cells=[232, 141, 127]"}}));
  check(join(
      {cube, flow_in_cube, bodies, bodies_in_cube, {"grid.cells=[128, 64, 48]", "flow.mean_velocity.z=1"}}));
  check(join({cube,
              flow_in_cube,
              walls_of_cube,
              stretched,
              bodies,
              bodies_in_cube,
              carried_field,
              conjugate_heat,
              buoyant_in_cube,
              {"grid.cells=[91, 67, 61]", "flow.tolerance=1e-5"}}),
        Precision::float32);
  check(join({plane_flow,
              open_walls,
              bodies,
              pocket,
              carried_field,
              conjugate_heat,
              buoyant,
              {"grid.cells=[601, 433]"}}));
  check(join({plane_flow,
              open_walls,
              {"grid.cells=[601, 433]", "materials.rod={where: 'hypot(x - 0.4, y - 0.5) < 0.1'}"}}));
  check(join({cube, flow_in_cube, walls_of_cube, implicit_viscosity, bodies, bodies_in_cube, carried_field,
              conjugate_heat, buoyant_in_cube}));
}

TEST_P(ParallelFlowBits, OnBlocksOfOneCell) {
  check(join(
      {plane_flow, open_walls, {fmt::format("grid.cells=[{}, 3]", world().size() + 1), "time.steps=1"}}));
}

/// The grids span several tiles of the kernels, and several levels of the pressure's cycle.
TEST_P(ParallelFlowBits, OnLargeGrids) {
  if (!on_gpu()) return;
  const Overrides large_cube = join({cube, flow_in_cube, {"grid.cells=[151, 97, 61]"}});
  check(large_cube);
  check(join({large_cube, {"grid.cells=[128, 64, 48]"}}));
  check(join({large_cube, walls_of_cube, stretched, carried_field}), Precision::float32);
  check(join({large_cube, {"flow.boundaries.y=no_slip", "grid.edges.y=s^1.2", "flow.mean_velocity.x=1"}}));
  check(join({plane_flow, closed_walls, {"grid.cells=[1201, 433]"}}));
  check(join({cube, flow_in_cube, walls_of_cube, implicit_viscosity, carried_field}));
}

/// The blocks are large enough for a GPU to fuse a stage with its divergence, also beside walls and ghost
/// cells.
TEST_P(ParallelFlowBits, InFusedStages) {
  if (!on_gpu()) return;
  const Overrides large_cube = join({cube, flow_in_cube, {"time.steps=1", "grid.cells=[232, 181, 167]"}});
  const Overrides stretched_cube = join({large_cube, stretched, {"grid.edges.z=0.9*s^1.3"}});
  check(join({stretched_cube, {"flow.force=[sin(x), t, x*x]"}}));
  check(join({stretched_cube, walls_of_cube}));
  check(join({large_cube, {"grid.cells=[230, 181, 167]", "flow.tolerance=1e-5"}}), Precision::float32);
  check(join({large_cube, {"grid.cells=[96, 64, 48]", "flow.force=[z, x, y]"}}));
}

TEST_P(ParallelFlowBits, WithDirectExchange) {
  if (on_gpu() && !mpi_is_cuda_aware()) GTEST_SKIP() << "this MPI is not CUDA-aware";
  const auto check_direct = [&](const Overrides& overrides, Precision precision) {
    check(overrides, precision, HaloRoute::device);
  };
  check_direct(join({plane_flow, open_walls, stretched, {"time.steps=1"}}), Precision::float32);
  if (!on_gpu()) return;
  check_direct(join({cube, flow_in_cube, walls_of_cube, stretched, carried_field}), Precision::float64);
  check_direct(join({cube, flow_in_cube, {"grid.cells=[151, 97, 61]"}}), Precision::float64);
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelFlowBits);

TEST(InstructionSets, AllGiveTheSameBitsInAFlow) {
  const std::vector<cpu::InstructionSet> sets = cpu::available_instruction_sets();
  if (sets.size() < 2) GTEST_SKIP() << "this processor has only one instruction set";
  const Communicator alone = Communicator::world().split(Communicator::world().rank());
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const Case setup = case_of(
        join({cube, flow_in_cube, walls_of_cube, stretched, carried_field, {"grid.cells=[67, 9, 8]"}}),
        precision);
    const CaseRun first = run_case(*make_cpu_backend(sets.front()), alone, setup);
    for (const cpu::InstructionSet instructions : std::span(sets).subspan(1))
      EXPECT_EQ(run_case(*make_cpu_backend(instructions), alone, setup).fingerprint, first.fingerprint);
  }
}

}  // namespace
}  // namespace halocline::test
