#include "solver/equations/schemes/steady_search.hpp"

#include <fmt/format.h>

namespace halocline {
namespace {

constexpr double growth_of_steps = 5;

double greatest_rate(const Survey& survey) {
  return std::ranges::max(survey.fields, {}, &Survey::OfField::greatest_rate).greatest_rate;
}

bool is_quicker(const Survey& after, const Survey& before) {
  return !std::ranges::equal(after.fields, before.fields,
                             [](const Survey::OfField& now, const Survey::OfField& then) {
                               return now.greatest_rate <= 1.05 * then.greatest_rate;
                             });
}

}  // namespace

SteadySearch::SteadySearch(EquationSystem& system)
    : FieldScheme(system),
      algebra_(system),
      solver_(system, algebra_),
      start_(keep_field_arrays(system, "start")),
      end_(keep_field_arrays(system, "end")) {}

/// The first step is far longer than conduction takes to cross the domain, unless reactions need following.
void SteadySearch::start(const Survey& survey) {
  const auto cells = static_cast<double>(std::ranges::max(setup().grid.cells));
  const bool follows_reactions = survey.growth_rate > 0 || survey.fields.size() > 1;
  const double rate =
      std::max(survey.euler_rate / (10 * cells * cells), follows_reactions ? 2 * survey.reaction_rate : 0);
  length_ = first_length_ = rate > 0 ? 1 / rate : 1;
  first_rate_ = greatest_rate(survey);
  last_length_ = change_ = 0;
  residual_ = 1;
  calm_steps_ = 0;
}

void SteadySearch::save(Attributes& saved) const {
  saved.add({{"search_step", length_},
             {"last_search_step", last_length_},
             {"search_change", change_},
             {"residual", residual_},
             {"calm_steps", calm_steps_}});
}

void SteadySearch::restore(const Attributes& saved) {
  length_ = saved.get<double>("search_step");
  last_length_ = saved.get<double>("last_search_step");
  change_ = saved.get<double>("search_change");
  residual_ = saved.get<double>("residual");
  calm_steps_ = saved.get<Index>("calm_steps");
}

/// A step's accuracy affects the final state only through the sums that reactions conserve.
StepsTaken SteadySearch::advance(const Clock& from, const Schedule& /*schedule*/, Index /*most_steps*/) {
  constexpr int most_failures = 30;
  const double tolerance = setup().fields.size() > 1 ? setup().tolerance / 10 : math::infinity();
  if (from.step + 1 >= most_steady_iterations || length_ > 1e40 * first_length_) fail(from.step);
  algebra_.take_from(system().state(), start_);
  Index cycles = 0;
  for (int failures = 0; failures < most_failures; ++failures, length_ /= growth_of_steps) {
    StageSolver::Result result = solver_.solve(start_, 1 / length_, {}, system().state(), {tolerance, 1e-2});
    cycles += result.cycles;
    const Survey survey =
        result.state.empty() ? Survey{.euler_rate = math::infinity()} : system().survey(result.state, 0);
    if (!survey.is_valid() ||
        system().features().reaches_pole(system().ranges(), system().ranges_with(survey)))
      continue;
    judge(result.state, survey);
    system().state().swap(result.state);
    return {.batch = {.steps = 1, .arrival = Clock{.step = from.step + 1}.anchored_here()}, .stages = cycles};
  }
  fail(from.step);
}

bool SteadySearch::has_converged() const { return calm_steps_ >= 2; }

/// The steps grow unless the fields speed up, as they do on leaving an unstable state.
void SteadySearch::judge(const State& next, const Survey& survey) {
  system().note(survey);
  algebra_.take_from(next, end_);
  const std::vector<double> magnitudes = algebra_.sizes_of(end_, next);
  algebra_.add(end_, {end_}, {start_, -1});
  const std::vector<double> sizes = algebra_.sizes_of(end_, next);
  // A long step adds up the round-off of reactions that balance each other, in any total that they conserve.
  const bool is_near = last_length_ > 0 && length_ > last_length_ && change_ <= std::sqrt(setup().tolerance);
  const double noise = 8 * epsilon_of(setup().compute.precision) +
                       (is_near ? epsilon_of(Precision::float64) * length_ * survey.reaction_rate : 0);
  double change = 0;
  for (std::size_t field = 0; field < sizes.size(); ++field) {
    // A first guess that is far off must not set the scale.
    const double scale =
        std::max(survey.fields[field].range.scale(), 1e-3 * system().ranges()[field].scale());
    if (sizes[field] > noise * magnitudes[field]) change = std::max(change, sizes[field] / scale);
  }
  const bool is_calm =
      change == 0 || (change <= setup().tolerance && change <= change_ / 2 && length_ > last_length_);
  calm_steps_ = is_calm ? calm_steps_ + 1 : 0;
  const bool speeds_up =
      survey.growth_rate * length_ > 0.1 && is_quicker(survey, system().survey(system().state(), 0));
  change_ = change;
  last_length_ = length_;
  residual_ = first_rate_ > 0 ? greatest_rate(survey) / first_rate_ : 0;
  if (!speeds_up) length_ *= growth_of_steps;
}

void SteadySearch::fail(Index steps) const {
  throw SharedError(Error(fmt::format(
      "no steady state was found in {} iterations, of which the last changed a field by {:.2g} of its range. "
      "There may be none, as when sources heat a closed region, a reaction runs away, or the data become "
      "invalid on the way. Use implicit with an end, to see what the fields do",
      steps, change_)));
}

}  // namespace halocline
