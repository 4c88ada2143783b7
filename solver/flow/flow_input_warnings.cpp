#include "solver/flow/flow_input_warnings.hpp"

#include <fmt/format.h>

#include "solver/transport/grid_warnings.hpp"

namespace halocline {
namespace {

/// The first warning that `look(time)` gives for data with these inputs.
template <class Look>
Warning first_in_time(const Variables& inputs, std::span<const double> times, const Look& look) {
  if (Warning warning = look(0); warning || !inputs.contains(Variable::t)) return warning;
  for (const double time : times) {
    if (Warning warning = look(time)) return warning;
  }
  return {};
}

Warning unseen_in_time(const std::string& subject, const Expression& expression, Quantity quantity,
                       const Lattice& lattice, const std::vector<double>& times) {
  return first_in_time(expression.inputs(), times, [&](double time) {
    return feature_warning(subject, expression, quantity, lattice,
                           {time, times.empty() ? 0 : std::ranges::max(times)});
  });
}

Warning idle_flow_part_warning(const FlowWall& wall, const FlowBoundary& boundary) {
  if (std::ranges::any_of(wall.parts, &FlowWallPart::moves)) return {};
  for (std::size_t part = 0; part < wall.parts.size(); ++part) {
    if (boundary.faces_of(wall, part) > 0 || wall.parts[part].covers_whole_wall()) continue;
    return no_face_warning(fmt::format("{}, part {}", wall.key(), part + 1));
  }
  return {};
}

/// Integrating finely over a wall is slow, so this checks only t = 0 and the first of `times`, which is a
/// peak if the data have any.
Warning misjudged_inflow_warning(const FlowWall& wall, const FlowBoundary& boundary,
                                 const std::vector<double>& times) {
  const std::span<const double> first_time = std::span(times).first(times.empty() ? 0 : 1);
  return first_in_time(wall.inputs(), first_time, [&](double time) -> Warning {
    const std::optional<FlowBoundary::Inflows> inflows = boundary.misjudged_inflow(wall, time);
    if (!inflows) return {};
    return fmt::format(
        "{}: {}the grid lets in a volume of {:.3g} in a unit of time, where the data give about {:.2g}; put "
        "the edges of inlets on those of cells, or use more cells",
        wall.key(), time > 0 ? fmt::format("at t = {:g}, ", time) : "", inflows->on_grid, inflows->of_data);
  });
}

Warning unseen_velocity_warning(const Grid& grid, const FlowWall& wall, const std::vector<double>& times) {
  if (std::ranges::any_of(wall.parts, &FlowWallPart::has_map)) return {};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Expression component =
        wall.over_parts([&](const FlowWallPart& part) { return part.velocity[axis]; });
    if (Warning warning = unseen_in_time(wall.key(), component, Quantity::value,
                                         Lattice::of_wall(grid, wall.axis, wall.side), times))
      return warning;
  }
  return {};
}

Warning frictionless_warning(const Flow& flow, const FlowWall& wall) {
  const auto slides = [](const FlowWallPart& part) {
    return std::ranges::any_of(part.velocity, [](const Expression& one) { return one.constant() != 0; });
  };
  if (flow.viscosity > 0 || wall.has_given_flow() || std::ranges::none_of(wall.parts, slides)) return {};
  return wall.key() + ": without viscosity, a wall that slides moves no fluid";
}

}  // namespace

std::vector<std::string> flow_input_warnings(const Case& setup, const FlowBoundary& boundary,
                                             const std::vector<double>& later_times) {
  const Flow& flow = setup.flow.value();
  std::vector<Warning> warnings;
  for (int axis = 0; axis < setup.grid.dimensions; ++axis) {
    const Lattice faces(setup.grid, stagger_of(faces_normal_to(axis)));
    warnings.push_back(field_warning(flow.initial[axis], Quantity::value, faces));
    warnings.push_back(unseen_in_time("flow.force", flow.force[axis], Quantity::density, faces, later_times));
  }
  for (const FlowWall& wall : flow.walls) {
    Warning warning = idle_flow_part_warning(wall, boundary);
    if (!warning) warning = misjudged_inflow_warning(wall, boundary, later_times);
    if (!warning) warning = unseen_velocity_warning(setup.grid, wall, later_times);
    warnings.insert(warnings.end(), {warning, frictionless_warning(flow, wall)});
  }
  return given_warnings(warnings);
}

}  // namespace halocline
