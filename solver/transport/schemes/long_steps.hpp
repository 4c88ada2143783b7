#pragma once

#include "solver/transport/schemes/time_scheme.hpp"

namespace halocline {

/// A second-order way to take one step that is far longer than Euler's. It takes the walls' data as linear in
/// time. The operations on a field are collective, and the wall tables must hold the step.
class LongStepMethod {
 public:
  struct StepError {
    double error = 0;  ///< It is infinite after an overflow.
    Index stages = 0;  ///< That the estimate took, if they are more than a few.
  };

  explicit LongStepMethod(const Case& setup) : setup_(setup) {}
  virtual ~LongStepMethod() = default;

  virtual StagePattern pattern() const = 0;
  virtual bool is_implicit() const { return false; }

  /// How it takes a step of this length, such as "rkl2 with 12 stages".
  virtual std::string describe_step(double dt, const MediumStatistics& medium) const = 0;

  /// Throws InputError if it cannot take the step that the case gives.
  virtual void check_given_step(double dt, const MediumStatistics& medium) const = 0;

  virtual double longest_controlled_step(const MediumStatistics& medium) const = 0;

  /// The time that such a step advances between two roundings of the field.
  virtual double increment(double dt, const MediumStatistics& medium) const = 0;

  /// Returns the number of stages. `start` receives u from before the step.
  virtual Index take_step(const SchemeParts& parts, const TimeSteps& period,
                          const FieldView& start) const = 0;

  /// An estimate for the step that has just been taken from `start`. It overstates what fades within a step.
  virtual StepError step_error(const SchemeParts& parts, const TimeSteps& step,
                               const FieldView& start) const = 0;

  /// The same without that overstatement. It may overwrite `start`.
  virtual double lasting_error(const SchemeParts& parts, const TimeSteps& step,
                               const FieldView& start) const = 0;

 protected:
  const Case& setup() const { return setup_; }

 private:
  const Case& setup_;
};

/// A scheme that takes one long step at a time.
class LongStepScheme : public TimeScheme {
 public:
  LongStepScheme(const Case& setup, std::unique_ptr<LongStepMethod> method)
      : TimeScheme(setup), method_(std::move(method)) {}

  StagePattern pattern() const final { return method_->pattern(); }
  bool is_implicit() const final { return method_->is_implicit(); }
  Index wall_slots() const final { return 1; }
  Index finite_test_period() const final { return 1; }
  Index steady_test_period(Index /*step*/) const final { return 1; }
  StageAt trial_stages(double dt) const final;

 protected:
  const LongStepMethod& method() const { return *method_; }
  void check_given_step(double dt, const MediumStatistics& medium) const final {
    method_->check_given_step(dt, medium);
  }

  static TimeSteps wall_step(const StepBatch& batch) {
    return {.anchor = batch.anchor_time,
            .length = batch.dt,
            .first = batch.steps_since_anchor,
            .with_slopes = true};
  }

 private:
  std::unique_ptr<LongStepMethod> method_;
};

void copy_field(const SchemeParts& parts, const FieldView& from, const FieldView& to);

/// Collective. The greatest magnitude in a field, which is infinite if the field is not finite.
double magnitude_of(const SchemeParts& parts, const FieldView& field);

}  // namespace halocline
