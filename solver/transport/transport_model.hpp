#pragma once

#include "solver/fields/error_norms.hpp"
#include "solver/transport/balance.hpp"
#include "solver/transport/coefficients.hpp"
#include "solver/transport/round_shape.hpp"
#include "solver/transport/scalar_model.hpp"
#include "solver/transport/steady_test.hpp"
#include "solver/transport/surfaces.hpp"
#include "solver/transport/transport_plan.hpp"
#include "solver/transport/warnings.hpp"

namespace halocline {

/// Owns the scalar u, and creates and connects the parts that advance and measure it.
class TransportModel final : public ScalarModel {
 public:
  /// Collective.
  TransportModel(const TransportPlan& plan, Subdomain& subdomain);

  const Stepper& stepper() const { return stepper_; }
  /// Null unless the scheme or the steady test has a solver for conduction alone.
  const EllipticSolver* solver() const { return conduction_ ? &conduction_->solver() : nullptr; }

  // A computed flow sets these four before it advances or measures the model.

  /// As coefficient::flow. It must be set on all faces of the block's own cells.
  const FieldView& flow_coefficient(int axis) const { return coefficients_[coefficient::flow(axis)]; }
  Walls& walls() { return walls_; }
  void set_reference(double reference) { stepper_.set_reference(reference); }
  void set_euler_rate(double rate) { euler_rate_ = rate; }

  // Such a flow has its own tests, and calls these in place of reason_to_stop.
  void note_range(const FieldStatistics& u, double time) { range_.merge(walls_.range_with(u, time)); }
  bool is_steady(double time, double latest_time);
  const Range& range() const { return range_; }

  FieldView field(const std::string& /*name*/) override { return u_.view(); }
  void update_extras(const Clock& now) override;
  void initialise() override;
  Attributes save() const override;
  void restore(const Attributes& saved) override;
  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) override;
  double renew_step(const Clock& /*now*/) override { return proposed_dt_; }
  Index steps_to_next_test(Index step) const override;
  std::optional<StopReason> reason_to_stop(const Clock& now, const StateStatistics& state) override;
  std::optional<double> distance_from_steady() const override {
    return steady_test_ ? steady_test_->distance() : std::nullopt;
  }
  std::vector<double> diagnostics(const Clock& now, const StateStatistics& state) override;
  Findings conclude(const Clock& now, StopReason reason) override;
  void warm_up() override;
  RoundSize round_size() const override { return plan_.transport().round_of(stepper_.depth()); }
  HaloReport halo_report() const override;
  double seconds_waited_for_halos() override;
  double seconds_stepping_in_setup() const override;

 private:
  TransportModel(const TransportPlan& plan, Subdomain& subdomain, const RoundShape& shape);

  std::optional<Memory> find_layers() const;
  RightHandSide right_hand_side() const;
  Balance balance() {
    return Balance({subdomain_, medium_, coefficients_, walls_, wall_tables_, surfaces_, stepper_,
                    scheme_.is_implicit() ? &conduction_.value() : nullptr});
  }
  void prepare_implicit_steps();
  void prepare_steady_test();
  const TimeScheme& active_scheme() const { return is_finishing_ ? *finishing_scheme_ : scheme_; }
  std::optional<double> longest_implicit_step() const;
  Warning late_rounding_warning(double time);
  ErrorNorms errors(const Clock& now);

  const TransportPlan& plan_;
  const TimeScheme& scheme_;
  RoundShape shape_;
  FieldPool pool_;
  Coefficients coefficients_;
  WallTables wall_tables_;
  Surfaces surfaces_;
  std::optional<Memory> layers_;
  Stepper stepper_;
  std::optional<Field> zeros_;  ///< For the coefficients that an implicit scheme takes from the stepper.
  std::optional<Conduction> conduction_;  ///< For an implicit scheme, and for the steady test without a flow.
  std::optional<Conduction> mixing_;      ///< For the steady test with a flow.
  std::optional<SteadyTest> steady_test_;
  /// Implicit steps, which take over from controlled explicit ones that have stalled short of the steady
  /// state.
  std::unique_ptr<TimeScheme> finishing_scheme_;
  bool is_finishing_ = false;
  std::optional<double> relaxation_time_;
  double euler_rate_ = 0;  ///< As in SchemeParts.

  FieldPool::Loan u_;
  Range range_;  ///< Of u and the walls' values, over all the times that they were measured.
  double proposed_dt_;
  Warning long_step_warning_;  ///< About the latest output that a step of the case's length has spoiled.
  std::optional<std::pair<Clock, ErrorNorms>> last_errors_;  ///< Kept, since they are slow to evaluate.
};

}  // namespace halocline
