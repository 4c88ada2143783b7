#include "physics/equations/linear_terms.hpp"

namespace halocline {

LinearTerms::LinearTerms(const CellBalance& cell) {
  const Enthalpy& enthalpy = cell.enthalpy();
  capacity =
      select(enthalpy.is_active(), enthalpy.weight() * enthalpy.slope(cell.value(), cell.conserved()), 0);
  sink = select(is_finite(cell.fading()), max(cell.fading(), 0), 0);
  const std::vector<int> axes = cell.axes();
  for (const int axis : axes) {
    lower[axis] = cell.conductance(axis, lower_side);
    boundary[axis] = cell.wall_conductance(axis, lower_side) + cell.wall_conductance(axis, upper_side) +
                     cell.surface_conductance() * (1 / static_cast<double>(axes.size()));
    conductance = conductance + lower[axis] + cell.conductance(axis, upper_side);
  }
}

/// Another field counts by its amount in equilibrium with a unit of this one, and by how much of what each
/// loses comes back.
LinearTerms LinearTerms::of_mixture(EquationSet& equations, int field) {
  LinearTerms mixture(CellBalance(equations, field));
  Value capacity = mixture.capacity;
  for (int other = 0; other < equations.count(); ++other) {
    const Value both_ways = loss_of(equations, field, other) * loss_of(equations, other, field);
    if (other == field || both_ways.literal() == 0) continue;
    const LinearTerms terms(CellBalance(equations, other));
    const Value weight =
        ratio_or_zero(min(max(both_ways, 0), mixture.sink * terms.sink), terms.sink * terms.sink);
    capacity = fma(weight, terms.capacity, capacity);
    for (int axis = 0; axis < axis_count; ++axis) {
      mixture.lower[axis] = fma(weight, terms.lower[axis], mixture.lower[axis]);
      mixture.boundary[axis] = fma(weight, terms.boundary[axis], mixture.boundary[axis]);
    }
  }
  const Value share = ratio_or_zero(mixture.capacity, capacity);
  for (int axis = 0; axis < axis_count; ++axis) {
    mixture.lower[axis] = share * mixture.lower[axis];
    mixture.boundary[axis] = share * mixture.boundary[axis];
  }
  mixture.sink = 0;
  return mixture;
}

Value loss_of(EquationSet& equations, int field, int with_field) {
  const CellBalance cell(equations, field);
  const Value loss = with_field == field ? cell.fading()
                                         : -derivative(cell.source() + cell.decay(),
                                                       CellBalance(equations, with_field).value());
  return select(is_finite(loss), loss, 0);
}

}  // namespace halocline
