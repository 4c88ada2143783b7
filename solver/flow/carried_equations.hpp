#pragma once

#include "solver/equations/equation_model.hpp"
#include "solver/flow/carried_fields.hpp"
#include "solver/flow/carrying_flow.hpp"

namespace halocline {

/// The model of Case::fields in a computed flow.
class CarriedEquations final : public CarriedFields {
 public:
  /// Both must outlive it.
  CarriedEquations(const EquationPlan& plan, FlowEquations& equations);

  Model& model() override { return model_; }
  const Model& model() const override { return model_; }
  void initialise() override { model_.initialise(); }
  Attributes save() const override { return model_.save(); }
  void restore(const Attributes& saved) override { model_.restore(saved); }
  void remember() override;
  void take_back() override;
  double steps_for(const FlowState& from, const FlowState& to, const StepTimes& times) const override;
  void advance(const FlowState& from, const FlowState& to, const StepTimes& times, bool is_judged) override;
  void observe(const StateStatistics& state, double time) override { model_.observe(state, time); }
  void use_velocity(const Velocity& velocity) override {
    flow_.set_coefficients(velocity, velocity, 1, coefficients_);
  }
  bool is_steady(double time, double latest_time) override;
  std::vector<Range> ranges() const override { return model_.system().ranges(); }

 private:
  void forget_linearisation_of_other_flow();

  CarryingFlow flow_;
  EquationModel model_;
  std::array<FieldView, axis_count> coefficients_;
  State backup_;
  Attributes remembered_;
  bool linearisation_reads_flow_;
};

}  // namespace halocline
