#pragma once

#include <limits>
#include <string_view>
#include <vector>

#include "core/index.hpp"
#include "core/range.hpp"

namespace halocline {

/// When a solve is done. The error is the greatest over all cells. No solve goes on below round-off.
struct SolveAccuracy {
  /// The error may be this much of the scale of the solution together with `range`, or else `allowed_error`.
  double tolerance = 0;
  Range range{};
  double allowed_error = 0;
  /// The error must also fall by this factor, and the residual's norm by the next.
  double error_reduction = 1;
  double residual_reduction = 1;
  /// Whether to confirm the result from a residual that is computed afresh. That takes one more cycle.
  bool is_confirmed = true;
};

/// How far a solve has come. With the solution, it is all that the solve needs in order to go on.
struct SolveProgress {
  enum class State {
    unfinished,
    converged,
    indefinite,  ///< Some field grows under the operator, so conjugate gradients cannot solve it.
    not_finite
  };

  State state = State::unfinished;
  Index iterations = 0;
  double least_eigenvalue = 1;  ///< The least that has been seen of the preconditioned operator.
  double first_residual = 0;    ///< Its norm before the first iteration.
  double residual = 1;          ///< The latest norm, over the first.
  double distance = std::numeric_limits<double>::infinity();  ///< The estimated error, over the allowed one.
};

/// Throws a SharedError that says why, unless a solve has converged. `subject` is what was being solved.
void require_convergence(const SolveProgress& progress, std::string_view subject);

namespace elliptic {

/// The least eigenvalue that conjugate gradients have met so far, from the Lanczos matrix of their steps.
class LeastEigenvalue {
 public:
  /// `length` is the step along the direction, and `kept_share` that of the last direction in this one.
  void add_step(double length, double kept_share);
  double value() const;

 private:
  bool has_eigenvalue_below(double bound) const;

  std::vector<double> diagonal_;
  std::vector<double> squared_neighbours_;
  double last_length_ = 1;
};

/// What is measured before each iteration.
struct IterationState {
  double correction = 0;  ///< The preconditioner's, in the cell where it is greatest.
  double residual = 0;
  Range solution;
  bool is_fresh = false;  ///< Whether the residual was computed from the solution, and not updated with it.
};

/// Judges the iterations of one call of the solver.
///
/// The preconditioner turns the residual into a correction, which is the error times the preconditioned
/// operator. So the error is at most about the correction over that operator's least eigenvalue.
class StoppingRule {
 public:
  StoppingRule(const SolveAccuracy& accuracy, double assumed_eigenvalue)
      : accuracy_(accuracy), assumed_eigenvalue_(assumed_eigenvalue) {}

  /// Updates the progress's residual and distance. Once it has held, only the error is judged.
  bool is_met(const IterationState& state, SolveProgress& progress);

 private:
  bool is_down_to_round_off(const IterationState& state) const;

  SolveAccuracy accuracy_;
  double assumed_eigenvalue_;
  double first_correction_ = 0;
  double last_fresh_correction_ = 0;
  bool was_met_ = false;
};

}  // namespace elliptic
}  // namespace halocline
