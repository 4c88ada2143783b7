#pragma once

#include "solver/equations/implicit/linearised_equations.hpp"

namespace halocline {

// The names of the arrays that LinearisedEquations keeps, and that ReactionCoupling reads.
inline constexpr const char* built_capacity_name = "built capacity";
inline constexpr const char* built_sink_name = "built sink";

/// Adds to a response of LinearisedEquations what it misses where stiff reactions join several fields.
///
/// A field's own linearised equation treats a fast exchange with another field as a pure loss, so the
/// response hardly changes their sum. What that leaves unbalanced is shared out in each cell by the Jacobian
/// of the reactions, and then spread by conduction alone. The two responses together conserve every sum that
/// the reactions do. Its operations are collective.
class ReactionCoupling {
 public:
  static constexpr int arrays_per_field = 1;

  ReactionCoupling(EquationSystem& system, FieldAlgebra& algebra, LinearisedEquations& linearised);

  struct Outcome {
    bool is_stiff = false;            ///< If not, the response is left as it was.
    std::optional<Index> cycles = 0;  ///< Empty if a solve has failed.
  };

  Outcome complete(const FieldArrays& response, const State& state, const StageInputs& inputs, double shift,
                   double error_reduction);

 private:
  EquationSystem& system_;
  FieldAlgebra& algebra_;
  LinearisedEquations& linearised_;
  ArraysOperand response_;
  FieldArrays rest_;
  Kernel find_rest_;  ///< Null if no reaction depends on another field.
};

}  // namespace halocline
