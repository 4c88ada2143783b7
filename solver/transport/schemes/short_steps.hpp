#pragma once

#include "solver/transport/schemes/time_scheme.hpp"

namespace halocline {

/// The stages of SspRk3, and of SspRk2 with `count` of them in a step.
StageAt ssp_rk3_stages(double dt);
StageAt ssp_rk2_stages(double dt, int count);

/// It gives about eight tests for each doubling of the step count. The tests thus cost little, and still
/// detect a steady state soon after it is reached.
Index steady_test_period_of_short_steps(Index step);

inline constexpr Index finite_test_period_of_short_steps = 16384;

/// A scheme with a few stages, whose step is limited by stability. Many of its steps are taken in one batch.
class ShortStepScheme : public TimeScheme {
 public:
  using TimeScheme::TimeScheme;

  Index wall_slots() const override;
  Index finite_test_period() const override { return finite_test_period_of_short_steps; }
  Index steady_test_period(Index step) const override { return steady_test_period_of_short_steps(step); }
  StageAt trial_stages(double dt) const override;
  SchemeResult advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                       Index most_steps) const override;

 protected:
  /// The sequence of stages for steps of length `dt`. Step n reads slot n of the WallTables.
  virtual StageAt stages(double dt) const = 0;

  /// The same in a run, with the number of them in a step.
  virtual std::pair<StageAt, int> stages_in_run(const SchemeParts& /*parts*/, double dt) const {
    return {stages(dt), pattern().stages_per_step};
  }

  void check_given_step(double dt, const MediumStatistics& medium) const override;
};

class ForwardEuler final : public ShortStepScheme {
 public:
  using ShortStepScheme::ShortStepScheme;

  StagePattern pattern() const override { return {}; }
  std::string_view remedy_for_many_steps() const override { return "scheme: rkl2"; }
  std::string describe(const Plan& plan, const MediumStatistics& medium) const override;
  std::vector<std::string> warnings(const Plan& plan, const MediumStatistics& medium,
                                    const std::optional<FieldStatistics>& initial) const override;

 private:
  StageAt stages(double dt) const override { return euler_stages(dt); }
};

/// The strong-stability-preserving Runge-Kutta scheme of third order, of Shu and Osher (1988).
class SspRk3 final : public ShortStepScheme {
 public:
  using ShortStepScheme::ShortStepScheme;

  StagePattern pattern() const override { return {.multistage = true, .stages_per_step = 3}; }
  Stability stability() const override { return {.name = "rk3", .interval = rk3_stability_interval}; }
  std::string describe(const Plan& plan, const MediumStatistics& medium) const override;

 private:
  StageAt stages(double dt) const override { return ssp_rk3_stages(dt); }
};

/// The strong-stability-preserving Runge-Kutta schemes of second order, for a field that a computed flow
/// carries. With n + 1 stages, a step creates no new extrema if n Euler steps in its place would not. So it
/// needs less than half the stages of SspRk3.
class SspRk2 final : public ShortStepScheme {
 public:
  using ShortStepScheme::ShortStepScheme;

  StagePattern pattern() const override { return {.multistage = true, .steps_span_rounds = true}; }
  std::string describe(const Plan& plan, const MediumStatistics& /*medium*/) const override {
    return describe_fixed_steps(plan);
  }

 private:
  StageAt stages(double dt) const override { return ssp_rk2_stages(dt, 4); }
  std::pair<StageAt, int> stages_in_run(const SchemeParts& parts, double dt) const override;
};

}  // namespace halocline
