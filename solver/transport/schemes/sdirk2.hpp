#pragma once

#include <numbers>

#include "solver/transport/schemes/long_steps.hpp"

namespace halocline {

/// The implicit scheme: Alexander's two-stage Runge-Kutta method (1977), which is of second order and
/// L-stable. A flow is taken explicitly, by Heun's method.
///
/// With g = 1 - 1/sqrt(2), and F the rate of change without the flow, each stage solves y - g dt F(y) = V:
///
///     V = u + g dt E(u)                                    gives y = u + g (w - u)
///     V = g u + (1 - g) w + dt ((g - 1/2) E(u) + E(w) / 2)  gives the step's result
///
/// E is the flow's rate of change, and w is a result of first order.
class Sdirk2 final : public LongStepMethod {
 public:
  /// The share of a step that each stage takes implicitly.
  static constexpr double implicit_share = 1 - 1 / std::numbers::sqrt2;

  /// The factor by which a solve must lower its error, if it is only for an estimate of a step's error.
  static constexpr double rough_reduction = 0.05;

  /// The solves of the stages must add far less error than the scheme. Where a step changes little, the first
  /// guess already meets the tolerance, so the error must also fall by a factor.
  static double stage_tolerance(const Case& setup) { return setup.dt ? 1e-9 : setup.tolerance / 100; }
  static double stage_reduction(const Case& setup) { return setup.dt ? 1e-4 : 1e-2; }

  using LongStepMethod::LongStepMethod;

  StagePattern pattern() const override;
  bool is_implicit() const override { return true; }
  std::string describe_step(double /*dt*/, const MediumStatistics& /*medium*/) const override {
    return "implicit stages";
  }
  void check_given_step(double dt, const MediumStatistics& medium) const override;
  double longest_controlled_step(const MediumStatistics& medium) const override;
  double increment(double dt, const MediumStatistics& /*medium*/) const override { return dt; }

  Index take_step(const SchemeParts& parts, const TimeSteps& period, const FieldView& start) const override;
  StepError step_error(const SchemeParts& parts, const TimeSteps& step,
                       const FieldView& start) const override;
  double lasting_error(const SchemeParts& parts, const TimeSteps& step,
                       const FieldView& start) const override;

 private:
  SolveAccuracy stage_accuracy(const Range& range) const;
};

}  // namespace halocline
