#pragma once

#include "solver/transport/conduction.hpp"
#include "solver/transport/scalar_model.hpp"
#include "solver/transport/steady/effective_properties.hpp"
#include "solver/transport/steady/steady_problem.hpp"

namespace halocline {

/// Solves for the steady state. A step of the run is an iteration of the solver.
///
/// Conjugate gradients start afresh with each batch, and the batches' lengths are fixed. So u and a few
/// numbers are all that a resume needs for the same bits.
class SteadyModel final : public ScalarModel {
 public:
  /// Collective.
  SteadyModel(const SteadyPlan& plan, Subdomain& subdomain);

  const EllipticSolver& solver() const { return conduction_.solver(); }

  FieldView field(const std::string& /*name*/) override { return u(); }
  void update_extras(const Clock& now) override;
  void initialise() override;
  Attributes save() const override;
  void restore(const Attributes& saved) override;
  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) override;
  Index steps_to_next_test(Index /*step*/) const override { return 1; }
  std::optional<StopReason> reason_to_stop(const Clock& now, const StateStatistics& state) override;
  std::optional<double> distance_from_steady() const override { return progress_.distance; }
  std::vector<double> diagnostics(const Clock& now, const StateStatistics& state) override;
  Findings conclude(const Clock& now, StopReason reason) override;
  void warm_up() override;
  double seconds_stepping_in_setup() const override { return conduction_.seconds_of_first_build(); }
  RoundSize round_size() const override { return plan_.problem().round_size(subdomain_.layout()); }
  HaloReport halo_report() const override { return solver().halo_report(); }
  double seconds_waited_for_halos() override { return conduction_.seconds_waited_for_halos(); }

 private:
  FieldView u() const { return rounded_ ? rounded_->view() : solver().solution(); }
  void take_state();
  void restore_amounts();
  std::vector<double> volume_columns();
  SurfaceInflows surface_inflows();

  const SteadyPlan& plan_;
  Conduction conduction_;
  std::optional<Specimen> sample_;
  std::optional<Field> rounded_;  ///< The state in single precision. In double, it is the solver's solution.
  std::optional<Field> before_;   ///< The state before a batch, if the amount in a closed region could drift.
  Range range_;                   ///< What sets the scale of the error, beside the solution.
  SolveProgress progress_;
  double effective_conductivity_ = 0;  ///< Measured before the state is rounded.
};

}  // namespace halocline
