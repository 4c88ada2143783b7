// RKL2, the Runge-Kutta-Legendre scheme of second order (Meyer, Balsara and Aslam, 2014). A step of any
// length is stable if it has enough stages.
#pragma once

#include "solver/transport/schemes/long_steps.hpp"

namespace halocline {

/// The stages of one step, in a form that needs only a value Z and an increment (see Stage). Starting from Z
/// = u, they advance Z by about 2 dt. The step's result is then u + final_weight() (Z - u).
class Rkl2Step {
 public:
  /// The fraction of the stability limit that is used. At the limit itself the shortest waves are not damped.
  static constexpr double safety = 0.9;

  /// The most stages of a step under error control. Round-off grows with their number, and a run can stop
  /// only between steps.
  static constexpr double most_controlled_stages = 4096;

  /// This share of the defect in the trapezoidal rule bounds a step's error, at any stage count.
  static constexpr double error_per_defect = 2.0 / 3;

  /// Chooses the fewest stages that are stable, given a bound on the equation's eigenvalues.
  Rkl2Step(double dt, double spectral_radius)
      : dt_(dt),
        stages_(std::max(std::ceil((std::sqrt(9 + 8 * dt * spectral_radius / safety) - 1) / 2), 2.0)) {}

  static double longest(double stages, double spectral_radius) {
    return safety * (stages * stages + stages - 2) / (2 * spectral_radius);
  }

  Index stages() const { return static_cast<Index>(stages_); }
  double time_per_stage() const { return dt_ / stages_; }
  double final_weight() const { return 2 / (weight() * stages_ * (stages_ + 1)); }

  Stage operator()(Index number) const {
    const auto j = static_cast<double>(number + 1);
    return {.keep = (j - 1) / j,
            .gain = (2 * j - 1) / j * weight() * dt_,
            .wall_offset = weight() * j * (j - 1) / 2 - 0.5};
  }

 private:
  double weight() const { return 4 / (stages_ * stages_ + stages_ - 2); }

  double dt_;
  double stages_;
};

class Rkl2 final : public LongStepMethod {
 public:
  using LongStepMethod::LongStepMethod;

  StagePattern pattern() const override {
    return {.multistage = true, .steps_span_rounds = true, .own_fields = 1};
  }
  std::string describe_step(double dt, const MediumStatistics& medium) const override;
  void check_given_step(double dt, const MediumStatistics& medium) const override;
  double longest_controlled_step(const MediumStatistics& medium) const override;
  double increment(double dt, const MediumStatistics& medium) const override {
    return Rkl2Step(dt, medium.spectral_radius).time_per_stage();
  }

  Index take_step(const SchemeParts& parts, const TimeSteps& period, const FieldView& start) const override;
  StepError step_error(const SchemeParts& parts, const TimeSteps& step,
                       const FieldView& start) const override;
  double lasting_error(const SchemeParts& parts, const TimeSteps& step,
                       const FieldView& start) const override;
};

}  // namespace halocline
