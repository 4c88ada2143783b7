#pragma once

#include "solver/run/starting_point.hpp"

namespace halocline {

/// Takes a model's steps, and keeps its clock and its step.
///
/// A caller may cut the run into batches in any way, even by the wall clock. Whatever can change the answer
/// happens at step numbers that do not depend on those cuts: the tests of the state, and each renewal of the
/// step.
class TimeMarcher {
 public:
  /// The model must hold the state at `start`.
  TimeMarcher(const Plan& plan, Model& model, const StartingPoint& start)
      : plan_(plan),
        model_(model),
        clock_(start.clock),
        next_dt_(start.state.next_dt),
        stages_(start.state.stages) {}

  const Clock& clock() const { return clock_; }
  double next_dt() const { return next_dt_; }
  Index stages() const { return stages_; }
  bool finished() const { return plan_.schedule().finished(clock_); }

  /// False once the model has asked for a step that is not a positive number, as a state that overflows may.
  bool has_valid_step() const { return next_dt_ > 0 && std::isfinite(next_dt_); }

  bool is_at_test() const { return clock_.step == 0 || model_.steps_to_next_test(clock_.step - 1) == 1; }

  /// Collective. Takes up to `most_steps` steps, and stops at the next output, test or renewal.
  StepBatch advance(Index most_steps);

 private:
  const Plan& plan_;
  Model& model_;
  Clock clock_;
  double next_dt_;
  Index stages_;
};

}  // namespace halocline
