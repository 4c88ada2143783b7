#pragma once

#include "solver/flow/flow_equations.hpp"

namespace halocline {

inline constexpr int stages_per_flow_step = 3;

/// A way to advance a flow by one step.
class FlowScheme {
 public:
  virtual ~FlowScheme() = default;

  /// Collective. Fills `next`, whose correction time is set already, and leaves `from` as it is. If the flow
  /// blows up, the maxima of `next` are not finite.
  virtual void take_step(const FlowState& from, const StepTimes& times, FlowState& next) = 0;

  /// If the latest step left its pressure far from converged: an estimate of the error, over the speed.
  virtual std::optional<double> gross_error() const { return {}; }

  virtual double seconds_waited_for_halos() { return 0; }
};

}  // namespace halocline
