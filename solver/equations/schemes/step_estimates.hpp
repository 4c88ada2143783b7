#pragma once

#include "solver/equations/field_arrays.hpp"

namespace halocline {

/// The inputs for an instant of a step, which is given in its lengths from its middle. What is evaluated
/// there, and not read off a line, stays just inside the step, since the ends may lie on a switch.
inline StageInputs inputs_at(const EquationSystem& system, const Period& step, double offset) {
  constexpr double furthest = 0.5 - 1e-9;
  StageInputs inputs = system.inputs_for(step);
  inputs.data_offset = offset;
  inputs.coefficient_offset = std::clamp(offset, -furthest, furthest);
  return inputs;
}

/// Sets `change` to that of the conserved quantities from the system's state to `end`, and `start` to theirs
/// in the former.
inline void find_change(EquationSystem& system, FieldAlgebra& algebra, const State& end,
                        const FieldArrays& change, const FieldArrays& start) {
  algebra.take_from(end, change);
  algebra.take_from(system.state(), start);
  algebra.add(change, {change}, {start, -1});
}

/// Sets `defect` to w1 - w0 - dt (F0 + 4 F + F1) / 6, for the step from the system's state to `end`. F is the
/// rate halfway between the two states. For linear equations this is the defect of the trapezoidal rule, and
/// for others it also sees a kink. Overwrites `scratch`.
inline void find_defect(EquationSystem& system, FieldAlgebra& algebra, const Period& step, const State& end,
                        const FieldArrays& defect, const FieldArrays& scratch) {
  find_change(system, algebra, end, defect, scratch);
  algebra.add(scratch, {scratch}, {defect, 0.5});
  const State halfway = algebra.state_with(scratch, end);
  const auto subtract_rate = [&](const State& state, double offset, double sixths) {
    algebra.find_rates(state, inputs_at(system, step, offset), scratch);
    algebra.add(defect, {defect}, {scratch, -step.stride * sixths / 6});
  };
  subtract_rate(system.state(), -0.5, 1);
  subtract_rate(halfway, 0, 4);
  subtract_rate(end, 0.5, 1);
}

/// The state after an Euler step from the system's. Overwrites both arrays.
inline State after_euler_step(EquationSystem& system, FieldAlgebra& algebra, const Period& step,
                              const FieldArrays& conserved, const FieldArrays& rates) {
  algebra.take_from(system.state(), conserved);
  algebra.find_rates(system.state(), system.inputs_for(Period::whole(step.start, step.start)), rates);
  algebra.add(conserved, {conserved}, {rates, step.stride});
  return algebra.state_with(conserved, system.state());
}

}  // namespace halocline
