#pragma once

#include "solver/flow/flow_equations.hpp"

namespace halocline {

/// The flow as the fields that it carries see it. Its operations are collective.
class CarryingFlow {
 public:
  /// Both must outlive it.
  CarryingFlow(const Case& setup, FlowEquations& equations) : setup_(setup), equations_(equations) {}

  /// Sets coefficient::flow for this heat capacity and the mean of two velocities, on the block's own faces.
  void set_coefficients(const Velocity& first, const Velocity& second, double capacity,
                        const std::array<FieldView, axis_count>& targets);

  /// The inward velocity of that mean at a wall.
  HostField inward_velocity(const FlowPatch& patch, const Velocity& first, const Velocity& second,
                            double capacity) const;

  /// A bound on CellRates::advection in that mean.
  double rate(const FlowState& from, const FlowState& to) const;

 private:
  void renew_bypass(const Velocity& first, const Velocity& second);

  const Case& setup_;
  FlowEquations& equations_;
  /// Where a surface slides, the flow passes in and out through its closed faces. This is a potential flow
  /// that does the same, and the fields are carried by the difference.
  std::optional<Velocity> bypass_;
  double bypass_rate_ = 0;  ///< As Maxima::carrying_rate.
};

}  // namespace halocline
