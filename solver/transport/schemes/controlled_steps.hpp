#pragma once

#include "solver/transport/schemes/long_steps.hpp"

namespace halocline {

/// Long steps with error control. A step whose error is too large is taken again, shorter.
class ControlledSteps final : public LongStepScheme {
 public:
  using LongStepScheme::LongStepScheme;

  bool controls_error() const override { return true; }
  double first_step(const MediumStatistics& medium) const override;
  double latest_time(const Plan& plan, const MediumStatistics& medium) const override;
  std::string describe(const Plan& plan, const MediumStatistics& medium) const override;
  SchemeResult advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                       Index most_steps) const override;

 private:
  /// How a step that has been taken compares with the tolerance.
  struct Assessment {
    double error = 0;
    double allowed = 0;
    Range range;       ///< SchemeParts::range, widened by the step.
    Index stages = 0;  ///< That the estimate took.
  };

  double increment(const Plan& plan, const MediumStatistics& medium, const Range& range) const override;
  double longest_step(const SchemeParts& parts, double time) const;
  double allowed_error(const Range& range) const;
  Assessment assess(const SchemeParts& parts, const StepBatch& batch, const FieldView& start) const;
};

}  // namespace halocline
