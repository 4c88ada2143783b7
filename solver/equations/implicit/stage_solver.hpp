#pragma once

#include "solver/equations/implicit/anderson_mixing.hpp"
#include "solver/equations/implicit/linearised_equations.hpp"

namespace halocline {

/// Solves w - F(w) / shift = known, for the conserved quantities w of all fields. F leaves out the flow.
///
/// Each iteration corrects w by the response of the linearised equations to its residual. A correction
/// changes a field's total by just what its boundaries and sources ask for, so amounts are conserved whatever
/// the accuracy. Its operations are collective.
class StageSolver {
 public:
  static constexpr int arrays_per_field =
      3 + LinearisedEquations::arrays_per_field + AndersonMixing::arrays_per_field;

  /// The error must be below a share of each field's scale, and must have fallen by a factor.
  struct Accuracy {
    double tolerance;
    double reduction;
  };

  struct Result {
    State state;  ///< Empty if the iteration has failed.
    Index cycles = 0;
  };

  StageSolver(EquationSystem& system, FieldAlgebra& algebra);

  LinearisedEquations& linearised() { return linearised_; }

  Result solve(const FieldArrays& known, double shift, StageInputs inputs, const State& guess,
               const Accuracy& accuracy);

 private:
  class Progress;

  bool find_residual(const State& state, const StageInputs& inputs);

  EquationSystem& system_;
  FieldAlgebra& algebra_;
  LinearisedEquations linearised_;
  AndersonMixing mixing_;
  ArraysOperand known_;
  ArraysOperand residual_;
  Kernel find_residual_;
  FieldArrays iterate_;
  FieldArrays last_valid_;
  FieldArrays correction_;
};

}  // namespace halocline
