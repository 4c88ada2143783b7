#include "solver/transport/grid_warnings.hpp"

#include <fmt/format.h>

#include "physics/feature_search.hpp"
#include "physics/walls/wall_use.hpp"
#include "solver/transport/warnings.hpp"

namespace halocline {
namespace {

std::string describe(const UnseenFeature& feature, const Grid& grid) {
  std::string place;
  for (int axis = 0; axis < grid.dimensions; ++axis)
    place += fmt::format("{}{} = {:g}", axis == 0 ? "" : ", ", axis_names[axis], feature.position[axis]);
  if (feature.kind == UnseenFeature::Kind::wrong_amount)
    return fmt::format("the feature near {} covers so few cells that the grid sees {:.2g} times its amount",
                       place, feature.ratio);
  return fmt::format("a layer or spot at {} is thinner than a cell, and {}", place,
                     feature.kind == UnseenFeature::Kind::missed ? "the grid misses it"
                                                                 : "the grid widens it to a whole cell");
}

Warning feature_warning(const std::string& subject, const Expression& expression, Quantity quantity,
                        const Lattice& lattice, const Moment& moment = {}) {
  const std::optional<UnseenFeature> feature = find_unseen_feature(expression, quantity, lattice, moment);
  if (!feature) return {};
  return fmt::format("{}: {}{}; use more cells, or spread its effect over whole cells", subject,
                     moment.time > 0 ? fmt::format("at t = {:g}, ", moment.time) : "",
                     describe(*feature, lattice.grid()));
}

Warning field_warning(const FieldInput& input, Quantity quantity, const Lattice& lattice) {
  return input.is_from_file() ? std::nullopt
                              : feature_warning(input.key, *input.expression(), quantity, lattice);
}

/// An expression that is zero outside a part.
Expression within(const WallPart& part, const Expression& expression) {
  if (part.covers_whole_wall()) return expression;
  return {operator_named("if"), {part.where, expression, Expression(0.0)}};
}

Warning part_warning(const Case& setup, const Wall& wall, const WallPart& part,
                     const std::vector<double>& times) {
  const Lattice faces = Lattice::of_wall(setup.grid, wall.axis, wall.side);
  const bool is_flux = part.kind == WallKind::flux || part.kind == WallKind::total_flux;
  for (const auto& [expression, quantity] :
       {std::pair{within(part, Expression(1.0)), Quantity::value},
        {within(part, part.datum), is_flux ? Quantity::density : Quantity::value},
        {within(part, part.transfer), Quantity::density}}) {
    for (const double time : times) {
      if (Warning warning = feature_warning(wall.describe(part), expression, quantity, faces,
                                            {time, std::ranges::max(times)}))
        return warning;
      if (!expression.inputs().contains(Variable::t)) break;
    }
  }
  return {};
}

Warning wall_warning(const Case& setup, const Wall& wall) {
  std::vector<double> times = telling_times(setup, wall);
  times.insert(times.begin(), 0);
  for (const WallPart& part : wall.parts) {
    if (Warning warning = part_warning(setup, wall, part, times)) return warning;
  }
  return {};
}

}  // namespace

std::vector<std::string> grid_warnings(const Case& setup) {
  const Physics& physics = setup.physics;
  const Lattice centres(setup.grid, {});
  std::vector<Warning> warnings{field_warning(physics.conductivity, Quantity::property, centres),
                                field_warning(physics.heat_capacity, Quantity::property, centres),
                                field_warning(physics.source, Quantity::density, centres),
                                field_warning(physics.decay, Quantity::density, centres),
                                field_warning(setup.initial, Quantity::value, centres)};
  for (int axis = 0; axis < std::ssize(physics.velocity); ++axis) {
    if (setup.grid.varies_along(axis))
      warnings.push_back(field_warning(physics.velocity[axis], Quantity::value,
                                       {setup.grid, stagger_of(faces_normal_to(axis))}));
  }
  if (physics.stream_function) {
    // The stream function need not be periodic.
    Grid open = setup.grid;
    open.walled = {true, true, false};
    warnings.push_back(field_warning(*physics.stream_function, Quantity::value, {open, {true, true, false}}));
  }
  for (const Wall& wall : physics.walls) warnings.push_back(wall_warning(setup, wall));
  return given_warnings(warnings);
}

}  // namespace halocline
