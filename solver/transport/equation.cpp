#include "solver/transport/equation.hpp"

namespace halocline {

Equation Equation::of(const Case& setup, bool multistage) {
  const Physics& physics = setup.physics;
  const Grid& grid = setup.grid;
  const std::optional<double> k = physics.conductivity.constant();
  const std::optional<double> c = physics.heat_capacity.constant();
  const bool no_source = physics.source.constant() == 0;

  Equation equation;

  equation.kind = {.dimensions = grid.dimensions,
                   .varying = !physics.has_only_diffusivity(),
                   .flows = physics.flows(),
                   .multistage = multistage};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const bool drops_out = !grid.varies_along(axis);
    const bool constant_speed = !physics.velocity.empty() && physics.velocity[axis].constant();
    equation.uniform[coefficient::conductance(axis)] = drops_out || k;
    equation.uniform[coefficient::flow(axis)] = drops_out || (constant_speed && c);
    if (!drops_out && !equation.kind.varying)
      equation.conductance[axis] = *k / *c / (grid.spacing(axis) * grid.spacing(axis));
  }
  equation.uniform[coefficient::inverse_capacity] = c.has_value();
  equation.uniform[coefficient::source] = no_source || (physics.source.constant() && c);
  equation.uniform[coefficient::decay] = physics.decay.constant() && (c || physics.decay.constant() == 0);
  return equation;
}

}  // namespace halocline
