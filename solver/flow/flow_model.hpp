#pragma once

#include "solver/flow/flow_meter.hpp"
#include "solver/flow/flow_stepper.hpp"
#include "solver/flow/vorticity.hpp"
#include "solver/transport/extras/material_numbers.hpp"

namespace halocline {

/// Connects a flow's solver, and the fields that it may carry, to the run.
class FlowModel final : public Model {
 public:
  /// Collective.
  FlowModel(const FlowPlan& plan, Subdomain& subdomain);

  FieldView field(const std::string& name) override;
  void attach_extras(const ExtraFields& extras) override;
  void update_extras(const Clock& now) override;
  HostField materials_in(const Box& cells) const override {
    return material_numbers_in(solver_.equations().shapes(), cells);
  }
  std::vector<double> along_lines(const std::string& field, const Clock& now) override;
  void initialise() override;
  Attributes save() const override { return stepper_.save(); }
  void restore(const Attributes& saved) override;
  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) override;
  double renew_step(const Clock& /*now*/) override { return record().dt; }
  Index steps_to_next_test(Index step) const override { return stepper_.steps_to_next_test(step); }
  std::optional<StopReason> reason_to_stop(const Clock& now, const StateStatistics& state) override;
  std::optional<std::string> blow_up() const override { return stepper_.blow_up(); }
  std::optional<double> distance_from_steady() const override;
  std::vector<double> diagnostics(const Clock& now, const StateStatistics& state) override;
  Findings conclude(const Clock& now, StopReason reason) override;
  void warm_up() override;
  HaloReport halo_report() const override { return solver_.halo_report(); }
  double seconds_waited_for_halos() override;

 private:
  /// The fields of a snapshot, in memory that a step would borrow.
  struct Derived {
    FieldPool::Loan pressure;
    Velocity at_centres;
  };

  const FlowRecord& record() const { return stepper_.record(); }
  const std::optional<FlowSteadyTest>& steady_test() const { return stepper_.steady_test(); }
  void make_ready();
  void make_ready_to_measure();
  const Derived& derived();
  bool is_steady(const Clock& now);
  std::vector<std::string> final_warnings(const Clock& now, StopReason reason);

  const FlowPlan& plan_;
  const Case& setup_;
  FlowSolver solver_;
  FlowMeter meter_;
  std::vector<FlowProbes> lines_;
  std::optional<Vorticity> vorticity_;
  std::unique_ptr<CarriedFields> carried_;  ///< Null without any.
  FlowStepper stepper_;
  bool is_state_complete_ = false;  ///< False after a restart has read it.
  std::optional<Derived> derived_;
};

}  // namespace halocline
