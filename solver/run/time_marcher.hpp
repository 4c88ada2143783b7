#pragma once

#include "solver/run/starting_point.hpp"

namespace halocline {

/// Advances a model, and keeps its clock and its current dt.
///
/// A caller may divide the run into batches in any way, even by the wall clock. The tests of the
/// state and the renewals of dt can change the answer, so they happen at step numbers that do
/// not depend on the batches.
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

  /// False if the model's last dt was not positive and finite, which can happen when the state overflows.
  bool has_valid_step() const { return next_dt_ > 0 && std::isfinite(next_dt_); }

  bool is_at_test() const { return clock_.step == 0 || model_.steps_to_next_test(clock_.step - 1) == 1; }

  /// Collective. Takes up to `most_steps` steps, and stops at the next output, test or renewal.
  StepBatch advance(Index most_steps) { return advance(plan_.schedule(), most_steps); }

  /// The same, with other outputs and another end than the plan's.
  StepBatch advance(const Schedule& schedule, Index most_steps);

 private:
  const Plan& plan_;
  Model& model_;
  Clock clock_;
  double next_dt_;
  Index stages_;
};

}  // namespace halocline
