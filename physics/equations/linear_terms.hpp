// The derivatives of a cell's equations, as implicit solves need them.
#pragma once

#include "physics/equations/cell_balance.hpp"

namespace halocline {

/// CellTerms, as formulas.
struct LinearTerms {
  static constexpr int count = 2 * axis_count + 2;

  explicit LinearTerms(const CellBalance& cell);

  /// Without the reactions. Fields that those hold in equilibrium conduct as their mixture does.
  static LinearTerms of_mixture(EquationSet& equations, int field);

  Value on_boundary() const { return boundary[0] + boundary[1] + boundary[2]; }
  Value whole_sink() const { return sink + on_boundary(); }

  /// In the order in which the host fetches them.
  std::array<Value, count> all() const {
    return {lower[0], lower[1], lower[2], boundary[0], boundary[1], boundary[2], sink, capacity};
  }

  std::array<Value, axis_count> lower, boundary;
  Value sink, capacity, conductance;
};

/// By how much a field's source and decay fall for a unit of a field's value. It is zero where it is not
/// finite.
Value loss_of(EquationSet& equations, int field, int with_field);

}  // namespace halocline
