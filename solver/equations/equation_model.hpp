#pragma once

#include <map>

#include "solver/equations/equation_plan.hpp"
#include "solver/equations/field_extras.hpp"
#include "solver/equations/schemes/field_scheme.hpp"
#include "solver/equations/settling_test.hpp"
#include "solver/transport/extras/material_numbers.hpp"

namespace halocline {

/// Connects an EquationSystem, its scheme and its meters to the run.
class EquationModel final : public Model {
 public:
  /// Collective.
  EquationModel(const EquationPlan& plan, Subdomain& subdomain);

  // A computed flow uses these in place of `advance` and `reason_to_stop`.
  EquationSystem& system() { return system_; }
  const EquationSystem& system() const { return system_; }
  FieldScheme& scheme() { return *scheme_; }
  /// Sets the references of the fields that a computed flow carries.
  void observe(const StateStatistics& state, double time);
  bool is_steady(double time, double latest_time) { return settling_.value().is_steady(time, latest_time); }

  FieldView field(const std::string& name) override;
  void attach_extras(const ExtraFields& extras) override;
  void update_extras(const Clock& now) override;
  HostField materials_in(const Box& cells) const override {
    return material_numbers_in(&media_.front().shapes(), cells);
  }
  std::vector<double> along_lines(const std::string& field, const Clock& now) override;
  void initialise() override;
  Attributes save() const override;
  void restore(const Attributes& saved) override;
  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) override {
    return scheme_->advance(from, schedule, most_steps);
  }
  double renew_step(const Clock& /*now*/) override { return scheme_->next_dt(); }
  Index steps_to_next_test(Index step) const override;
  std::optional<StopReason> reason_to_stop(const Clock& now, const StateStatistics& state) override;
  std::optional<std::string> blow_up() const override { return scheme_->blow_up(); }
  std::optional<double> distance_from_steady() const override;
  std::vector<double> diagnostics(const Clock& now, const StateStatistics& state) override;
  Findings conclude(const Clock& now, StopReason reason) override;
  void warm_up() override;
  RoundSize round_size() const override { return plan_.equations().round_of(system_.stepper().depth()); }
  HaloReport halo_report() const override { return system_.stepper().ghosts().halo_report(); }
  double seconds_waited_for_halos() override;

 private:
  StageInputs look_at_state(const Clock& now);
  Range enthalpy_of_fluid(int field, double time);

  const EquationPlan& plan_;
  const Case& setup_;
  std::deque<Medium> media_;
  EquationSystem system_;
  std::unique_ptr<FieldScheme> scheme_;
  std::deque<FieldMeter> meters_;
  std::deque<FieldExtras> extras_;
  std::optional<SettlingTest> settling_;
  std::map<int, std::unique_ptr<formula::Kernel>> fluid_ranges_;  ///< By field, once they are needed.
};

}  // namespace halocline
