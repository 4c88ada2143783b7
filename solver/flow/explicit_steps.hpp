#pragma once

#include "solver/flow/flow_scheme.hpp"

namespace halocline {

/// The three stages of Shu and Osher (1988), each with a projection.
class ExplicitFlowSteps final : public FlowScheme {
 public:
  /// The velocities that a step borrows.
  static constexpr int own_velocities = 1;

  explicit ExplicitFlowSteps(FlowEquations& equations) : equations_(equations) {}

  void take_step(const FlowState& from, const StepTimes& times, FlowState& next) override;

 private:
  FlowEquations& equations_;
};

}  // namespace halocline
