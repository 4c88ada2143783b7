#pragma once

#include "solver/flow/carried_fields.hpp"
#include "solver/flow/carrying_flow.hpp"
#include "solver/transport/transport_model.hpp"

namespace halocline {

/// The transport model in a computed flow.
class CarriedScalar final : public CarriedFields {
 public:
  /// All arguments must outlive it.
  CarriedScalar(const TransportPlan& plan, FlowEquations& equations);

  /// Whether a case needs the memory for `remember`.
  static bool may_take_back(const Case& setup) {
    return setup.physics.walls_change() || setup.flow.value().is_buoyant();
  }

  Model& model() override { return model_; }
  const Model& model() const override { return model_; }
  void initialise() override;
  Attributes save() const override;
  void restore(const Attributes& saved) override;
  void remember() override;
  void take_back() override;
  double steps_for(const FlowState& from, const FlowState& to, const StepTimes& times) const override;
  void advance(const FlowState& from, const FlowState& to, const StepTimes& times, bool is_judged) override;
  void observe(const StateStatistics& state, double time) override;
  void use_velocity(const Velocity& velocity) override { use_mean_of(velocity, velocity, true); }
  bool is_steady(double time, double latest_time) override { return model_.is_steady(time, latest_time); }
  std::vector<Range> ranges() const override { return {model_.range()}; }

 private:
  bool controls_error() const { return plan_.transport().scheme().controls_error(); }
  double euler_rate(const FlowState& from, const FlowState& to) const;
  double step_rate(const FlowState& from, const FlowState& to, double time) const;
  void take_equal_steps(Index steps, const StepTimes& times, bool is_judged);
  void take_controlled_steps(double longest, const StepTimes& times);
  void use_mean_of(const Velocity& first, const Velocity& second, bool for_measuring);
  void set_wall_inflows(const Velocity& first, const Velocity& second, bool for_measuring);
  void set_reference(double reference);

  const TransportPlan& plan_;
  FlowEquations& equations_;
  CarryingFlow flow_;
  TransportModel model_;
  std::optional<Field> backup_;  ///< Of the field, if a step may have to be taken back.
  double remembered_dt_ = 0;
  double reference_ = 0;
  double controlled_dt_ = 0;  ///< The next step that error control asks for.
};

}  // namespace halocline
