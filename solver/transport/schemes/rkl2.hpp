// RKL2, the Runge-Kutta-Legendre scheme of second order (Meyer, Balsara and Aslam, 2014). A step of any
// length is stable if it has enough stages.
#pragma once

#include "solver/transport/schemes/time_scheme.hpp"

namespace halocline {

/// The stages of one step, in a form that needs only a value Z and an increment (see Stage). Starting from Z
/// = u, they advance Z by about 2 dt. The step's result is then u + final_weight() (Z - u).
class Rkl2Step {
 public:
  /// The fraction of the stability limit that is used. At the limit itself the shortest waves are not damped.
  static constexpr double safety = 0.9;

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

/// RKL2 with the fixed dt that the case gives.
class Rkl2 : public TimeScheme {
 public:
  using TimeScheme::TimeScheme;

  std::string_view name() const override { return "rkl2"; }
  StagePattern pattern() const override {
    return {.multistage = true, .steps_span_rounds = true, .own_fields = 1};
  }
  std::string describe(const Plan& plan, const MediumStatistics& medium) const override;
  Index wall_slots() const override { return 1; }
  Index finite_test_period() const override { return 1; }
  Index steady_test_period(Index /*step*/) const override { return 1; }
  StageAt trial_stages(double dt) const override;
  SchemeResult advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                       Index most_steps) const override;

 protected:
  double increment(const Plan& plan, const MediumStatistics& medium, const Range& range) const override;
  void check_given_step(double dt, const MediumStatistics& medium) const override;

  /// Takes a step whose walls are loaded, and returns its number of stages. `start` receives u from before
  /// it.
  static Index take_step(const SchemeParts& parts, double dt, const FieldView& start);

  static void copy(const SchemeParts& parts, const FieldView& from, const FieldView& to);

  static TimeSteps wall_step(const StepBatch& batch) {
    return {.anchor = batch.anchor_time,
            .length = batch.dt,
            .first = batch.steps_since_anchor,
            .with_slopes = true};
  }

  /// An estimate of the error of the step that has just been taken from `start`. It is infinite after an
  /// overflow.
  static double defect_error(const SchemeParts& parts, double dt, const FieldView& start);

 private:
  static void divide_step(const SchemeParts& parts, const TimeSteps& step, std::vector<TimeSteps>& substeps);
  static std::optional<double> gross_error(const SchemeParts& parts, double dt, const FieldView& start);
};

}  // namespace halocline
