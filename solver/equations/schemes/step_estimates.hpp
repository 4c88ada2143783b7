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

/// Sets `defect` to w1 - w0 - dt (F0 + F1) / 2, for the step from the system's state to `end`. Overwrites
/// `scratch`.
inline void find_trapezoid_defect(EquationSystem& system, FieldAlgebra& algebra, const Period& step,
                                  const State& end, const FieldArrays& defect, const FieldArrays& scratch) {
  algebra.take_from(end, defect);
  algebra.take_from(system.state(), scratch);
  algebra.add(defect, {defect}, {scratch, -1});
  for (const double offset : {-0.5, 0.5}) {
    algebra.find_rates(offset < 0 ? system.state() : end, inputs_at(system, step, offset), scratch);
    algebra.add(defect, {defect}, {scratch, -step.stride / 2});
  }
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
