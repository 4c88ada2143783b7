// The programs that advance and survey the cells of Case::fields.
#pragma once

#include "kernels/formula/program.hpp"
#include "physics/equations/cell_balance.hpp"

namespace halocline {

/// The arrays of one part of the state, before a stage and after it.
struct StatePart {
  enum class Kind { value, enthalpy, increment };

  Kind kind;
  int field;
  Array source;
  Array target;
};

/// The values of all fields, then their enthalpies, and then with `has_increments` D of each, as in Stage.
std::vector<StatePart> state_parts(EquationSet& equations, bool has_increments);

/// Stores a field's conserved quantity and the value that follows from it, as the targets of its parts. A
/// cell that cannot change keeps both.
std::vector<formula::Output> state_outputs(const CellBalance& cell, int field, const Value& conserved,
                                           Checks checks = nullptr);

/// One Stage of all fields. The outputs are in the order of the parts.
std::vector<formula::Output> stage_outputs(EquationSet& equations, bool has_increments, bool has_walls,
                                           Checks checks = nullptr);

/// Gives the enthalpies that follow from the values, in place.
std::vector<formula::Output> enthalpy_outputs(EquationSet& equations);

/// The number of the first check that fails, counted from 1, or else 0.
Value first_failure(const std::vector<DataCheck>& checks);

}  // namespace halocline
