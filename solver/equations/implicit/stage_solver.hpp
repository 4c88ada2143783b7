#pragma once

#include "solver/equations/implicit/anderson_mixing.hpp"
#include "solver/equations/implicit/reaction_coupling.hpp"

namespace halocline {

/// Solves w - F(w) / shift = known, for the conserved quantities w of all fields. F leaves out the flow.
///
/// Each iteration corrects w by the response of the linearised equations to its residual. A correction
/// changes a field's total by just what its boundaries and sources ask for, so amounts are conserved whatever
/// the accuracy. Its operations are collective.
class StageSolver {
 public:
  static constexpr int arrays_per_field = 4 + LinearisedEquations::arrays_per_field +
                                          ReactionCoupling::arrays_per_field +
                                          AndersonMixing::arrays_per_field;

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
  ReactionCoupling& coupling() { return coupling_; }

  Result solve(const FieldArrays& known, double shift, StageInputs inputs, const State& guess,
               const Accuracy& accuracy);

 private:
  class Progress;

  /// One of the two ways to solve a stage.
  struct Attempt {
    bool follows_coupling;  ///< If not, ReactionCoupling only confirms the end.
    bool was_stiff = false;
    Index cycles = 0;
  };

  State iterate(Attempt& attempt, const StageInputs& inputs, const State& guess, const Accuracy& accuracy);
  bool correct(Attempt& attempt, const State& state, const StageInputs& inputs);
  bool couple(Attempt& attempt, const FieldArrays& response, const State& state, const StageInputs& inputs);
  bool confirm(Attempt& attempt, Progress progress, const State& state, const StageInputs& inputs);
  bool find_residual(const State& state, const StageInputs& inputs);

  EquationSystem& system_;
  FieldAlgebra& algebra_;
  LinearisedEquations linearised_;
  ReactionCoupling coupling_;
  AndersonMixing mixing_;
  ArraysOperand known_;
  ArraysOperand residual_;
  Kernel find_residual_;
  FieldArrays iterate_;
  FieldArrays last_valid_;
  FieldArrays correction_;
  FieldArrays confirmed_;
};

}  // namespace halocline
