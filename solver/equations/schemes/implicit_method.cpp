#include "solver/equations/schemes/implicit_method.hpp"

#include "solver/equations/schemes/step_estimates.hpp"
#include "solver/transport/schemes/sdirk2.hpp"

namespace halocline {

ImplicitMethod::ImplicitMethod(EquationSystem& system)
    : system_(system),
      algebra_(system),
      solver_(system, algebra_),
      start_(keep_field_arrays(system, "start")),
      known_(keep_field_arrays(system, "known")),
      rise_(keep_field_arrays(system, "rise")) {}

/// A stage has no solution once growth outweighs the capacity.
double ImplicitMethod::longest_step(const Survey& survey, double carrying_rate) const {
  const double for_growth = system_.setup().dt ? 2 * Sdirk2::implicit_share * survey.growth_rate : 0;
  return 1 / std::max(survey.advection_rate + carrying_rate, for_growth);
}

LongMethod::Step ImplicitMethod::take_step(const Period& period, const Survey& /*survey*/) {
  constexpr double share = Sdirk2::implicit_share;
  const State& start = system_.state();
  algebra_.take_from(start, start_);
  algebra_.take_from(start, known_);
  add_flow(start, inputs_at(system_, period, -0.5), share * period.stride);
  StageSolver::Result first = solve_stage(period, share - 0.5, start);
  Step result{.state = {}, .survey = {}, .stages = first.cycles};
  if (first.state.empty()) return result;

  algebra_.take_from(first.state, rise_);
  algebra_.add(rise_, {rise_}, {start_, -1});
  algebra_.add(known_, {known_}, {start_, -1});
  algebra_.add(known_, {known_, (share - 0.5) / share}, {rise_, (1 - share) / share});
  algebra_.add(known_, {known_}, {start_});
  if (system_.equations().flows()) {
    algebra_.add(rise_, {rise_, 1 / share}, {start_});
    add_flow(algebra_.state_with(rise_, first.state), inputs_at(system_, period, 0.5), period.stride / 2);
  }
  StageSolver::Result second = solve_stage(period, 0.5, first.state);
  result.stages += second.cycles;
  if (second.state.empty()) return result;
  result.survey = system_.survey_end(second.state, period);
  if (result.survey.is_valid() && period.stride * result.survey.advection_rate <= 1.1)
    result.state = std::move(second.state);
  return result;
}

/// As in Sdirk2, the defect is damped as a stage would damp it: once, or twice for what lasts.
std::vector<double> ImplicitMethod::errors(const Period& period, const State& end, bool is_lasting) {
  const double shift = 1 / (Sdirk2::implicit_share * period.stride);
  find_defect(system_, algebra_, period, end, known_, rise_);
  const StageInputs at_end = inputs_at(system_, period, 0.5);
  for (int damping = 0; damping < (is_lasting ? 2 : 1); ++damping) {
    solver_.linearised().weigh(known_, shift);
    if (!solver_.linearised().respond(known_, shift, Sdirk2::rough_reduction) ||
        !solver_.coupling().complete(known_, end, at_end, shift, Sdirk2::rough_reduction).cycles)
      return {std::vector(known_.size(), math::infinity())};
  }
  return algebra_.sizes_of(known_, end);
}

std::vector<double> ImplicitMethod::changes_to(const State& end) {
  find_change(system_, algebra_, end, known_, rise_);
  return algebra_.sizes_of(known_, end);
}

State ImplicitMethod::take_euler_step(const Period& period) {
  return after_euler_step(system_, algebra_, period, known_, rise_);
}

void ImplicitMethod::add_flow(const State& state, StageInputs inputs, double factor) {
  if (!system_.equations().flows()) return;
  inputs.without_flow = 0;
  algebra_.find_rates(state, inputs, rise_);
  algebra_.add(known_, {known_}, {rise_, factor});
}

StageSolver::Result ImplicitMethod::solve_stage(const Period& period, double offset, const State& guess) {
  const Case& setup = system_.setup();
  const StageSolver::Accuracy accuracy{Sdirk2::stage_tolerance(setup), Sdirk2::stage_reduction(setup)};
  return solver_.solve(known_, 1 / (Sdirk2::implicit_share * period.stride),
                       inputs_at(system_, period, offset), guess, accuracy);
}

}  // namespace halocline
