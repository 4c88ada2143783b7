#pragma once

#include "solver/flow/carried_fields.hpp"
#include "solver/flow/flow_plan.hpp"
#include "solver/flow/flow_record.hpp"
#include "solver/flow/flow_steady_test.hpp"

namespace halocline {

/// Advances a flow together with the fields that it carries, and chooses each step. The methods that share
/// a name with one of Model follow its rules.
class FlowStepper {
 public:
  /// All three must outlive it. `carried` is null without any such fields.
  FlowStepper(const FlowPlan& plan, FlowSolver& solver, CarriedFields* carried);

  void initialise();
  Attributes save() const;
  void restore(const Attributes& saved);

  /// The solver's state must be complete.
  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps);
  Index steps_to_next_test(Index step) const;
  std::optional<std::string> blow_up() const;

  /// After a step, the buoyancy is still that of the step's middle. This brings it up to the present.
  void update_buoyancy();

  const FlowRecord& record() const { return record_; }
  /// Empty unless the run stops when it is steady.
  const std::optional<FlowSteadyTest>& steady_test() const { return steady_test_; }

 private:
  struct DueOutputs {
    bool snapshot = false;
    bool row = false;
  };

  void reset_steady_test();
  BuoyantFields::FieldOfName carried_field();
  Index take_batch(const StepBatch& batch, Index first_number);
  bool take_step(const StepTimes& times, Index number, const DueOutputs& outputs);
  std::optional<FlowState> advance_together(const StepTimes& times, bool is_judged);
  bool find_buoyancy_half_way(const StepTimes& times);
  void record_step(const FlowState& next, const StepTimes& times, const DueOutputs& outputs);
  StepChoice::Situation situation(double last_step);
  bool has_blown_up(const FlowState& next, const StepTimes& times) const;
  void test_steadiness(const FlowState& next, const StepTimes& times, Index number);
  void choose_step(double last_step);

  const FlowPlan& plan_;
  const Case& setup_;
  FlowSolver& solver_;
  CarriedFields* carried_;
  std::optional<FlowSteadyTest> steady_test_;
  FlowRecord record_;
  std::optional<std::string> blow_up_;
};

}  // namespace halocline
