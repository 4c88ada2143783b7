#include "solver/transport/equation.hpp"

#include <initializer_list>

#include "kernels/fields/field.hpp"

namespace halocline {
namespace {

/// The axes along which any of the inputs may vary. A file may vary along all.
VaryingAxes axes_varied_by(std::initializer_list<const FieldInput*> inputs) {
  VaryingAxes axes{};
  for (const FieldInput* input : inputs) {
    for (int axis = 0; axis < axis_count; ++axis)
      axes[axis] = axes[axis] || input->is_from_file() || input->expression()->inputs().differs_along(axis);
  }
  return axes;
}

/// Follows the formulas of Medium::coefficients.
std::array<VaryingAxes, coefficient::count> varying_axes_of(const Physics& physics, const Grid& grid) {
  const FieldInput* const capacity = &physics.heat_capacity;
  std::array<VaryingAxes, coefficient::count> axes{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (!grid.varies_along(axis)) continue;
    axes[coefficient::conductance(axis)] = axes_varied_by({&physics.conductivity});
    if (!physics.flows()) continue;
    const FieldInput& flow = physics.stream_function ? *physics.stream_function : physics.velocity[axis];
    axes[coefficient::flow(axis)] = axes_varied_by({&flow, capacity});
  }
  axes[coefficient::inverse_capacity] = axes_varied_by({capacity});
  if (physics.source.constant() != 0) axes[coefficient::source] = axes_varied_by({&physics.source, capacity});
  if (physics.decay.constant() != 0) axes[coefficient::decay] = axes_varied_by({&physics.decay, capacity});
  return axes;
}

}  // namespace

Equation Equation::of(const Case& setup, bool multistage) {
  const Physics& physics = setup.physics;
  const Grid& grid = setup.grid;
  Equation equation{.kind = {.dimensions = grid.dimensions,
                             .varying = !physics.has_only_diffusivity(),
                             .flows = physics.flows(),
                             .multistage = multistage},
                    .varying_axes = varying_axes_of(physics, grid)};
  if (equation.kind.varying) return equation;
  const double diffusivity =
      physics.conductivity.constant().value() / physics.heat_capacity.constant().value();
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.varies_along(axis))
      equation.conductance[axis] = diffusivity / (grid.spacing(axis) * grid.spacing(axis));
  }
  return equation;
}

double Equation::coefficient_bytes(const Box& stored, Precision precision) const {
  double bytes = 0;
  for (int index = 0; index < coefficient::count; ++index) {
    if (kind.uses(index)) bytes += Field::bytes(distinct_cells_of(stored, varying_axes[index]), precision);
  }
  return bytes;
}

}  // namespace halocline
