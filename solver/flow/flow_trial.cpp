#include "solver/flow/flow_trial.hpp"

#include <fmt/format.h>

#include "core/expression/parser.hpp"

namespace halocline {
namespace {

constexpr int last_stage_passes = 2;
/// The stages that a carried field takes in a step at the default Courant number.
constexpr Index scalar_stages = 4;

/// The Taylor-Green vortex at Re 1600 on a periodic grid of any size, with a step of half a cell.
Case vortex_case(const Grid& grid, const ComputeSettings& settings) {
  const auto wave = [&](std::string_view function, int axis) {
    return fmt::format("{}(2*pi*{}/{})", function, axis_names[axis], grid.size[axis]);
  };
  const std::string depth = grid.dimensions == 3 ? wave("cos", 2) : "1";
  const std::array<std::string, axis_count> components{
      fmt::format("{}*{}*{}", wave("sin", 0), wave("cos", 1), depth),
      fmt::format("-{}*{}*{}*{}", grid.size[1] / grid.size[0], wave("cos", 0), wave("sin", 1), depth), "0"};
  Case setup;
  setup.grid = grid;
  setup.compute = settings;
  setup.has_scalar = false;
  setup.scheme = SchemeChoice::rk3;
  setup.dt = grid.spacing(0) / 2;
  Flow& flow = setup.flow.emplace();
  flow.viscosity = grid.size[0] / (2 * std::numbers::pi) / 1600;
  flow.tolerance = Flow::usual_tolerance(settings.precision);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    flow.initial.push_back(
        {"flow.initial", parse_expression(components[axis], {}, {Variable::x, Variable::y, Variable::z})});
    flow.force.emplace_back(0.0);
  }
  return setup;
}

}  // namespace

FlowTrial::FlowTrial(Subdomain& subdomain, const ComputeSettings& settings, std::unique_ptr<Trial> scalar)
    : setup_(vortex_case(subdomain.grid(), settings)),
      solver_(setup_, subdomain),
      scalar_(std::move(scalar)) {
  solver_.initialise(setup_.dt.value());
  solver_.equations().projector().fix_passes(last_stage_passes);
}

/// Each stage and each pass of a projection sends a velocity. A cycle sends its loads, of which the coarser
/// levels add half.
double FlowTrial::exchanges_per_round() const {
  constexpr double cycles = 2 + last_stage_passes;
  const double layers_of_loads = 1.5 * elliptic::LevelShape::ghost_width * sizeof(float) /
                                 static_cast<double>(bytes_per_value(setup_.compute.precision));
  const double layers_of_scalar = scalar_ ? static_cast<double>(scalar_stages * scalar_->halo_layers()) : 0;
  return stages_per_round() + cycles + (cycles * layers_of_loads + layers_of_scalar) / halo_layers();
}

void FlowTrial::rehearse(const RoundParts& parts, Index rounds) {
  solver_.space().keep_to(parts);
  const double dt = setup_.dt.value();
  for (Index round = 0; round < rounds; ++round) {
    solver_.try_step({0, dt, dt});
    if (scalar_) scalar_->rehearse(parts, scalar_stages);
  }
}

}  // namespace halocline
