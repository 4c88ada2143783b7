#pragma once

#include "solver/equations/schemes/field_scheme.hpp"
#include "solver/equations/schemes/stability_test.hpp"

namespace halocline {

/// Euler's scheme, rk3, and the second-order schemes within a computed flow.
///
/// An automatic step holds for a window of steps. The state at the window's end is surveyed before any of
/// them counts, and the window is taken again if the step has become too long by then. A window ends at fixed
/// step numbers and at the times of outputs, so it does not depend on the batches.
class ExplicitFieldSteps final : public FieldScheme {
 public:
  static constexpr Index longest_window = 128;

  using FieldScheme::FieldScheme;

  void start(const Survey& survey) override;
  void save(Attributes& saved) const override;
  void restore(const Attributes& saved) override;
  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) override;
  void cover(const Period& period, double carrying_rate, bool is_judged) override;
  double next_dt() const override { return dt_; }

 private:
  /// What a state allows.
  struct Limits {
    double euler_rate = 0;
    double accurate_step = 0;
  };

  struct TriedSteps {
    State state;
    Index stages = 0;
  };

  enum class Verdict { holds, too_long, invalid };

  Limits limits_of(const Survey& survey) const;
  double longest_step(const Limits& limits, double carrying_rate = 0) const;
  Verdict judge(const Survey& at_end, double dt) const;
  double longest_in_pulses(const Period& step, double carrying_rate);
  double longest_in_pulses(const StepBatch& window);
  void warn_of_rounding(const Survey& survey);
  int stages_per_step(double dt, double carrying_rate) const;
  std::vector<StageInputs> stages_of(const Period& step, int count);
  TriedSteps try_steps(const StepBatch& batch);
  StepsTaken keep(TriedSteps trial, const StepBatch& batch);
  StepsTaken take_given_steps(const Clock& from, const Schedule& schedule, Index most_steps);
  std::optional<TriedSteps> open_window(const Clock& from, const Schedule& schedule);
  Index calm_window(const Clock& from, double dt) const;
  void accept_window(const Survey& at_end, const StepBatch& window, Index steps);
  void explain_failure(const Period& step, int count);

  double dt_ = 0;
  Limits limits_;  ///< At the end of the latest window.
  Index window_ = 0;
  Index window_end_ = 0;  ///< A step number.
  StabilityTest stability_{system()};
};

}  // namespace halocline
