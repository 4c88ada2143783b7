#include "solver/transport/equation.hpp"

#include "kernels/fields/field.hpp"
#include "physics/medium_piece.hpp"

namespace halocline {
namespace {

/// Follows the formulas of MediumPiece::coefficients and SurfaceUpdate.
bool coefficient_differs_along(const Case& setup, const UpdateKind& kind, int index, int along) {
  if (coefficient::is_height_factor(index)) return along == 2;
  const Physics& physics = setup.physics;
  const bool capacity_differs = physics.differs_along(Property::heat_capacity, along);
  const bool cells_differ =
      setup.grid.volumes_differ_along(along) && !(along == 2 && kind.has_height_factors);
  if (coefficient::is_on_faces(index)) {
    const int axis = coefficient::axis_of(index);
    if (coefficient::is_flow(index) && physics.is_carried_by_computed_flow) return true;
    if (!setup.grid.varies_along(axis)) return false;
    if (!coefficient::is_flow(index))
      return cells_differ || physics.differs_along(conductivity_along(axis), along);
    const FieldInput& flow = physics.stream_function ? *physics.stream_function : physics.velocity[axis];
    return cells_differ || capacity_differs || flow.differs_along(along);
  }
  if (!physics.open_surfaces().empty()) return true;
  // The heat capacity of a cell that an interface cuts depends on the conductivities and the widths too.
  const bool cut_cells_differ =
      !physics.materials.empty() && (cells_differ || std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
                                       return physics.differs_along(conductivity_along(axis), along);
                                     }));
  if (index == coefficient::inverse_capacity) return cells_differ || capacity_differs || cut_cells_differ;
  const Property property = index == coefficient::source ? Property::source : Property::decay;
  return !physics.lacks(property) &&
         (physics.differs_along(property, along) || capacity_differs || cut_cells_differ);
}

}  // namespace

Equation Equation::of(const Case& setup, bool multistage) {
  const Grid& grid = setup.grid;
  Equation equation{.kind = {.dimensions = grid.dimensions,
                             .varying = needs_coefficient_arrays(setup),
                             .flows = setup.physics.flows(),
                             .multistage = multistage,
                             .has_height_factors = grid.is_stretched(2) && !setup.physics.flows()}};
  for (int index = 0; index < coefficient::count; ++index) {
    for (int along = 0; along < axis_count && equation.kind.uses(index); ++along)
      equation.varying_axes[index][along] = coefficient_differs_along(setup, equation.kind, index, along);
  }
  if (equation.kind.varying) return equation;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double diffusivity = setup.physics.constant(conductivity_along(axis)).value() /
                               setup.physics.constant(Property::heat_capacity).value();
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
