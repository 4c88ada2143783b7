#include "problem/equation.hpp"

namespace halocline {

Equation Equation::of(const Case& setup) {
  const Physics& physics = setup.physics;
  const Grid& grid = setup.grid;
  const std::optional<double> k = physics.conductivity.constant();
  const std::optional<double> c = physics.heat_capacity.constant();
  const bool no_source = physics.source.constant() == 0;

  Equation equation;
  equation.scheme = setup.scheme;
  equation.kind = {.dimensions = grid.dimensions,
                   .varying = !(k && c > 0 && no_source && physics.decay.constant() == 0),
                   .flows = physics.flows(),
                   .staged = setup.scheme != Scheme::euler};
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
