#pragma once

#include "solver/flow/flow_equations.hpp"
#include "solver/transport/transport_model.hpp"

namespace halocline {

/// The transport model, with a computed flow in place of a given one. Its operations are collective.
///
/// Within a step of the flow, the field is carried by the mean of the velocities before and after it. That is
/// of second order, and as free of divergence as they are. The field takes as many stages of its own as keep
/// it within its bounds. Implicit steps with `dt: auto` also control their error.
class CarriedScalar {
 public:
  /// All arguments must outlive it.
  CarriedScalar(const TransportPlan& plan, FlowEquations& equations);

  /// Whether a case needs the memory for `remember`.
  static bool may_take_back(const Case& setup) {
    return setup.physics.walls_change() || setup.flow.value().is_buoyant();
  }

  TransportModel& model() { return model_; }
  const TransportModel& model() const { return model_; }

  void initialise();
  Attributes save() const;
  void restore(const Attributes& saved);

  /// Until the next call, `take_back` returns the field to its present state.
  void remember();
  void take_back();

  /// The least number of steps that it would take.
  double steps_for(const FlowState& from, const FlowState& to, const StepTimes& times) const;

  /// Invalid data are a SharedError. With `is_judged`, a gross error of a long step is noted.
  void advance(const FlowState& from, const FlowState& to, const StepTimes& times, bool is_judged);

  /// For the tests of the run. It renews the value from which the flow carries the difference.
  void observe(const FieldStatistics& u, double time);

  /// Call this before the model is measured.
  void use_velocity(const Velocity& velocity) { use_mean_of(velocity, velocity, true); }

 private:
  bool controls_error() const { return plan_.transport().scheme().controls_error(); }
  double carrying_rate(const FlowState& from, const FlowState& to) const;
  double euler_rate(const FlowState& from, const FlowState& to) const;
  double step_rate(const FlowState& from, const FlowState& to, double time) const;
  void take_equal_steps(Index steps, const StepTimes& times, bool is_judged);
  void take_controlled_steps(double longest, const StepTimes& times);
  void use_mean_of(const Velocity& first, const Velocity& second, bool for_measuring);
  void renew_bypass(const Velocity& first, const Velocity& second);
  void set_wall_inflows(const Velocity& first, const Velocity& second, bool for_measuring);
  void set_reference(double reference);

  const TransportPlan& plan_;
  FlowEquations& equations_;
  TransportModel model_;
  std::optional<Field> backup_;  ///< Of the field, if a step may have to be taken back.
  double remembered_dt_ = 0;
  /// Where a surface slides, the flow passes in and out through its closed faces. This is a potential flow
  /// that does the same, and the field is carried by the difference.
  std::optional<Velocity> bypass_;
  double bypass_rate_ = 0;  ///< As Maxima::carrying_rate.
  double reference_ = 0;
  double controlled_dt_ = 0;  ///< The next step that error control asks for.
};

}  // namespace halocline
