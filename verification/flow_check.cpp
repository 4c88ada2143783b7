// The check of the flow solver. On square cells, the Taylor-Green vortex of two dimensions is an exact
// solution of the discrete equations: its advection is a gradient, and its viscous terms a multiple of
// itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/case/case_reader.hpp"
#include "solver/flow/flow_solver.hpp"
#include "verification/checks.hpp"

namespace halocline {
namespace {

constexpr double vortex_viscosity = 1e-3;
constexpr double vortex_dt = 1e-3;
constexpr int vortex_steps = 3;

/// A vortex that turns from one axis to the next, in a box that is a little longer along the third.
struct Vortex {
  Index side;
  int first_axis;
  bool has_walls;

  int second_axis() const { return (first_axis + 1) % axis_count; }
  double width() const { return 2 * std::numbers::pi / static_cast<double>(side); }

  /// Its start also has a gradient, which the solver must take out.
  Case as_case() const {
    const char first = axis_names[first_axis];
    const char second = axis_names[second_axis()];
    Index3 cells{side + 3, side + 3, side + 3};
    std::array<std::string, axis_count> initial{"0", "0", "0"};
    cells[first_axis] = cells[second_axis()] = side;
    initial[first_axis] = fmt::format("sin({0})*cos({1}) + sin(2*{0})", first, second);
    initial[second_axis()] = fmt::format("-cos({})*sin({})", first, second);
    const std::string walls = has_walls ? fmt::format("{}: slip, {}: slip", first, second) : "";
    return parse_case(
        fmt::format(
            "grid: {{cells: [{0}, {1}, {2}], size: [{0}*{3}, {1}*{3}, {2}*{3}]}}\ntime: {{steps: 1}}\n"
            "flow: {{viscosity: {4}, tolerance: 1e-13, initial: [{5}], boundaries: {{{6}}}}}",
            cells[0], cells[1], cells[2], width(), vortex_viscosity, fmt::join(initial, ", "), walls),
        {.file = "vortex"});
  }

  double amplitude_at_end() const {
    const double z = -vortex_dt * 8 * vortex_viscosity * std::pow(std::sin(width() / 2) / width(), 2);
    return std::pow(1 + z + z * z / 2 + z * z * z / 6, vortex_steps);
  }

  double first_component(const Grid& grid, const Index3& face) const {
    return amplitude_at_end() * std::sin(grid.edge(first_axis, face[first_axis])) *
           std::cos(grid.centre(second_axis(), face[second_axis()]));
  }

  double pressure(const Grid& grid, const Index3& cell) const {
    const Position at = grid.centre(cell);
    return std::pow(amplitude_at_end() * std::cos(width() / 2), 2) *
           (std::cos(2 * at[first_axis]) + std::cos(2 * at[second_axis()])) / 4;
  }
};

/// Adds a constant to the field on the device first. A flipped low bit in a value near zero would otherwise
/// be far below the tolerance.
template <class Exact>
double error_in(Workbench& bench, FlowSpace& space, const FieldView& field, const Exact& exact) {
  constexpr double offset = 2;
  const Grid& grid = space.subdomain().grid();
  space.run(flow::Rescaling{space.owned_cells(), space.grid(), {field.data}, {}, 1, offset});
  const std::vector<double> found = bench.download_box<double>(field, grid.box());
  const HostField expected(grid.box(), [&](const Index3& cell) { return exact(cell) + offset; });
  return largest_error(grid.cell_count(), [&](Index i) { return found[i] - expected.values()[i]; });
}

/// The step is so short that the rough projections of its first two stages leave no error that counts.
CheckResult follow_vortex(Workbench& bench, const Vortex& vortex) {
  const Case setup = vortex.as_case();
  const Grid& grid = setup.grid;
  constexpr double dt = vortex_dt;
  Subdomain subdomain(bench.backend(), bench.alone(), grid, HaloLayout::single_block(grid.cells, grid.walled),
                      Precision::float64);
  FlowSolver solver(setup, subdomain);
  solver.initialise(dt);
  for (int step = 0; step < vortex_steps; ++step) solver.try_step({0, dt, dt}).swap(solver.state());

  CheckResult result{
      .variant = vortex.has_walls ? "between slip walls" : "periodic", .tolerance = 1e-10, .unit = "Mcell/s"};
  result.rate = 1e3 * bench.rate(static_cast<double>(grid.cell_count()), [&] {
    solver.try_step({0, dt, dt});
  });
  const FieldPool::Loan pressure = solver.find_forces(0, dt, true).pressure;
  solver.convert_for_output(pressure.view(), solver.level_for_output(pressure.view()));
  result.error = std::max(error_in(bench, solver.space(), solver.state().velocity[vortex.first_axis],
                                   [&](const Index3& face) { return vortex.first_component(grid, face); }),
                          error_in(bench, solver.space(), pressure.view(),
                                   [&](const Index3& cell) { return vortex.pressure(grid, cell); }));
  return result;
}

}  // namespace

CheckResults check_flow(Workbench& bench, const Index3& size) {
  const Index side = std::max<Index>(static_cast<Index>(std::cbrt(static_cast<double>(size[0]))), 5);
  return {follow_vortex(bench, {side, 0, false}), follow_vortex(bench, {side, 2, true})};
}

}  // namespace halocline
