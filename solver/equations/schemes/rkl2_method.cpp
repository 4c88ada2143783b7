#include "solver/equations/schemes/rkl2_method.hpp"

#include "solver/equations/schemes/step_estimates.hpp"
#include "solver/transport/schemes/rkl2.hpp"

namespace halocline {

Rkl2Method::Rkl2Method(EquationSystem& system)
    : system_(system),
      algebra_(system),
      change_(keep_field_arrays(system, "change")),
      start_(keep_field_arrays(system, "start")),
      margin_(std::ranges::all_of(system.setup().fields,
                                  [](const Scalar& field) { return field.physics.is_linear(); })
                  ? 1
                  : 1.1) {}

double Rkl2Method::longest_step(const Survey& survey, double /*carrying_rate*/) const {
  const double most_stages = system_.setup().dt ? 1e6 : Rkl2Step::most_controlled_stages;
  return Rkl2Step::longest(most_stages, margin_ * survey.spectral_radius);
}

LongMethod::Step Rkl2Method::take_step(const Period& period, const Survey& survey) {
  constexpr int most_tries = 3;
  Step result;
  double radius = margin_ * survey.spectral_radius;
  for (int tries = 0; tries < most_tries; ++tries) {
    const Rkl2Step step(period.stride, radius);
    const StageInputs inputs = system_.inputs_for(period);
    const auto stage_at = [&](Index stage) { return inputs.with(step(stage)); };
    find_change(system_, algebra_, system_.stepper().advance(system_.state(), step.stages(), stage_at),
                change_, start_);
    algebra_.add(change_, {change_, step.final_weight()}, {start_});
    State end = algebra_.state_with(change_, system_.state());
    result.stages += step.stages();
    result.survey = system_.survey_end(end, period);
    if (!result.survey.is_valid()) break;
    if (Rkl2Step::longest(static_cast<double>(step.stages()), result.survey.spectral_radius) >=
        Rkl2Step::safety * period.stride) {
      result.state = std::move(end);
      break;
    }
    // Where a step is unstable, the radius at its end says nothing.
    radius = std::min(margin_ * result.survey.spectral_radius, std::max(4 * radius, 16 / period.stride));
  }
  return result;
}

/// As Rkl2::step_error and Rkl2::lasting_error.
std::vector<double> Rkl2Method::errors(const Period& period, const State& end, bool is_lasting) {
  find_defect(system_, algebra_, period, end, change_, start_);
  std::vector<double> errors = algebra_.sizes_of(change_, end);
  for (double& error : errors) error *= Rkl2Step::error_per_defect;
  if (!is_lasting) return errors;
  std::ranges::transform(errors, changes_to(end), errors.begin(), std::ranges::min);
  return errors;
}

std::vector<double> Rkl2Method::changes_to(const State& end) {
  find_change(system_, algebra_, end, change_, start_);
  return algebra_.sizes_of(change_, end);
}

State Rkl2Method::take_euler_step(const Period& period) {
  return after_euler_step(system_, algebra_, period, change_, start_);
}

}  // namespace halocline
