#pragma once

#include <deque>

#include "solver/flow/flow_scheme.hpp"

namespace halocline {

/// Takes advection by the same three stages as ExplicitFlowSteps, and the rest implicitly. With A the
/// advection, S the viscous terms, the force and the pressure, and u the velocity at the start:
///
///     at t + dt      v1 = u + dt A0                    + dt S1
///     at t + dt / 2  v2 = u + dt (A0 + A1) / 4         + dt (S1 / 6 + S2 / 3)
///     at t + dt      v3 = u + dt (A0 + A1 + 4 A2) / 6  + dt (S2 + (S3 - S1) / 3)
///
/// It is of second order, damps what is stiff, and is stable to the same Courant number at any viscosity.
class ImplicitFlowSteps final : public FlowScheme {
 public:
  /// The velocities that a step borrows.
  static constexpr int own_velocities = 4;

  /// Collective.
  explicit ImplicitFlowSteps(FlowEquations& equations);

  /// An estimate of the device memory that its solvers take on a rank.
  static double bytes(const Case& setup, const HaloLayout& layout, int rank);

  void take_step(const FlowState& from, const StepTimes& times, FlowState& next) override;
  std::optional<double> gross_error() const override { return gross_error_; }
  double seconds_waited_for_halos() override;

 private:
  /// Solves v = known + gain S(v) for the state's velocity, which holds a guess.
  struct Stage {
    const Velocity& known;
    double gain;
    double time;
    double correction_gain;  ///< The gain that the step's correction time would give.
  };

  /// Solves a stage until its estimated error, over the speed, is allowed. Returns that error.
  double settle(const Stage& stage, FlowState& state, double allowed_error);

  /// target = base + factor (first - second).
  void add_difference(const Velocity& target, const Velocity& base, double factor, const Velocity& first,
                      const Velocity& second);
  void add_advection(const Velocity& target, const Velocity& base, double gain, const Velocity& source,
                     const FieldView& pressure, double time);

  /// Returns an estimate of the error that splitting off the pressure has left, over the speed.
  double solve(const Stage& stage, FlowState& state);
  void solve_viscous(int axis, double gain, const FieldView& explicit_result, const FieldView& guess,
                     const FieldView& target);
  void hold_mean(int axis, const Stage& stage, const FieldView& scratch, FlowState& state);
  void restore_mean(const StepTimes& times, FlowState& state);

  FlowEquations& equations_;
  FlowSpace& space_;
  std::deque<EllipticSolver> solvers_;  ///< For each component.
  double narrowest_gap_;
  double wall_drag_;  ///< The pressure's iteration would overshoot with more.
  std::optional<double> gross_error_;
};

}  // namespace halocline
