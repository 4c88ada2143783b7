#pragma once

#include "physics/flow/changing_data.hpp"

namespace halocline {

/// A bound on the eigenvalues of the viscous terms.
double viscous_rate_of(const Case& setup);

/// Chooses the step of `dt: auto`. It does not depend on the ranks.
class StepChoice {
 public:
  /// What is known of the flow at the start of a step.
  struct Situation {
    double time = 0;
    double courant_rate = 0;                        ///< Of the fluid or of the walls, whichever is greater.
    std::array<double, axis_count> acceleration{};  ///< As in FlowEquations::Drive.
    double last_step = 0;                           ///< Zero before the first.
    double buoyancy_rate = 0;                       ///< As in FlowEquations.
  };

  /// `scalar_rate` is one over the longest explicit step for the diffusion and decay of a carried field. The
  /// case must outlive it.
  StepChoice(const Case& setup, double scalar_rate);

  const ChangingData& data() const { return data_; }
  double scalar_rate() const { return scalar_rate_; }

  /// The longest explicit step that viscosity allows, at rest.
  double viscous_limit() const;

  double next_step(const Situation& now) const;

  /// Whether a step is far too long for the buoyancy that its first half has brought about. The situation's
  /// acceleration is what has been gained since the step before.
  bool is_overtaken(const Situation& half_way, double dt) const;

 private:
  double explicit_limit(double courant_rate) const;
  double courant_at_end(const Situation& now, double dt, bool with_present_forces) const;
  double shortened_for_acceleration(const Situation& now, double dt, bool with_present_forces) const;
  double shortened_for_data(const Situation& now, double dt) const;
  double step_across_switch(double time, double dt) const;

  const Case& setup_;
  const Flow& flow_;
  ChangingData data_;
  double scalar_rate_;
  std::array<double, axis_count> inverse_widths_{};  ///< Of the narrowest cells.
  double viscous_rate_;
  double longest_acceleration_;
};

}  // namespace halocline
