#include "solver/equations/schemes/long_field_steps.hpp"

#include "solver/transport/schemes/error_control.hpp"
#include "solver/transport/schemes/time_scheme.hpp"

namespace halocline {
namespace {

constexpr std::array kept_rates{
    std::pair{"spectral_radius", &Survey::spectral_radius},
    std::pair{"advection_rate", &Survey::advection_rate}, std::pair{"growth_rate", &Survey::growth_rate},
    std::pair{"euler_rate", &Survey::euler_rate}, std::pair{"reaction_rate", &Survey::reaction_rate}};

}  // namespace

void LongFieldSteps::start(const Survey& survey) {
  survey_ = survey;
  growth_ = 0;
  const double rate = std::max(survey.euler_rate, survey.reaction_rate);
  first_dt_ =
      rate > 0 ? share_of_step_limit / rate : setup().dt.value_or(first_step_without_limit(setup().end));
  dt_ = setup().dt.value_or(first_dt_);
}

void LongFieldSteps::save(Attributes& saved) const {
  saved.add({{"field_dt", dt_}, {"first_field_dt", first_dt_}, {"field_growth", growth_}});
  for (const auto& [name, rate] : kept_rates) saved.entries.push_back({name, survey_.*rate});
}

void LongFieldSteps::restore(const Attributes& saved) {
  dt_ = saved.get<double>("field_dt");
  first_dt_ = saved.get<double>("first_field_dt");
  growth_ = saved.get<double>("field_growth");
  for (const auto& [name, rate] : kept_rates) survey_.*rate = saved.get<double>(name);
}

StepsTaken LongFieldSteps::advance(const Clock& from, const Schedule& schedule, Index /*most_steps*/) {
  if (!setup().dt) return take_controlled_step(from, schedule, 0);
  const StepBatch batch = schedule.next_batch(from, 1);
  return {batch, take_given_step(period_of(batch), 0, is_judged(schedule, batch))};
}

void LongFieldSteps::cover(const Period& period, double carrying_rate, bool is_judged) {
  if (setup().dt) {
    take_given_step(period, carrying_rate, is_judged);
    return;
  }
  const Schedule schedule(dt_, {.time = period.end}, {});
  for (Clock clock{.time = period.start}; !schedule.finished(clock) && !blow_up();)
    clock = take_controlled_step(clock.anchored_here(), schedule, carrying_rate).batch.arrival;
}

/// As ControlledSteps::advance. A step ends where the data are cut, as it does at an output.
StepsTaken LongFieldSteps::take_controlled_step(const Clock& from, const Schedule& schedule,
                                                double carrying_rate) {
  double dt =
      std::min({dt_, share_of_step_limit * method_->longest_step(survey_, carrying_rate), greatest_dt});
  Index stages = 0;
  while (true) {
    StepBatch batch = schedule.with_step(dt).next_batch(from, 1);
    if (const std::vector<Period> pieces = system().pieces_of(period_of(batch)); pieces.size() > 1) {
      batch = schedule.with_step(pieces.front().stride).next_batch(from, 1);
      // Shorten dt too, so that the next step does not search the same cuts again.
      dt = std::clamp(8 * batch.dt, dt / 2, dt);
    }
    LongMethod::Step taken = try_step(period_of(batch));
    stages += taken.stages;
    const double error = error_of(period_of(batch), taken);
    const double factor = step_factor(error, setup().tolerance);
    const bool is_stuck =
        dt <= shortest_step(from.time, 0) ||
        (taken.state.empty() && batch.dt <= shortest_step(from.time, std::min(first_dt_, dt_)));
    if (is_stuck) {
      explain_failure(period_of(batch));
      return {batch};
    }
    // A jump that depends on the fields meets no tolerance, however short the step is.
    const double shortest = std::max(least_step_share * std::min(first_dt_, 1 / quickest_rate(taken.survey)),
                                     least_share_of_time * from.time);
    if (error <= setup().tolerance ||
        (std::isfinite(error) && batch.dt <= shortest && batch.dt * taken.survey.reaction_rate < 0.01)) {
      dt_ = std::max(batch.dt * factor, factor >= 1 ? dt : std::min(dt, shortest));
      keep(period_of(batch), taken);
      return {batch, stages};
    }
    dt = batch.dt * factor;
  }
}

/// The state stays as it was if the data prove invalid in a later piece.
Index LongFieldSteps::take_given_step(const Period& step, double carrying_rate, bool is_judged) {
  const State start = system().stepper().borrow();
  system().stepper().copy(system().state(), start);
  const Survey at_start = survey_;
  Index stages = 0;
  try {
    for (const Period& piece : system().pieces_of(step))
      stages += take_piece(piece, carrying_rate, shortest_step(step.start, std::min(first_dt_, step.stride)),
                           is_judged && piece.end == step.end);
  } catch (const SharedError&) {
    system().stepper().copy(start, system().state());
    survey_ = at_start;
    throw;
  }
  return stages;
}

Index LongFieldSteps::take_piece(const Period& piece, double carrying_rate, double shortest, bool is_judged) {
  if (blow_up()) return 0;
  Index stages = 0;
  if (piece.stride <= method_->longest_step(survey_, carrying_rate)) {
    LongMethod::Step taken = try_step(piece);
    stages = taken.stages;
    if (!taken.state.empty()) {
      if (const double error = is_judged ? relative_error(piece, taken, true, 0) : 0; error > gross_share)
        warn(long_step_warning(error, piece.end));
      keep(piece, taken);
      return stages;
    }
  }
  if (piece.stride <= shortest) explain_failure(piece);
  for (const Period& half : piece.halves())
    stages += take_piece(half, carrying_rate, shortest, is_judged && half.end == piece.end);
  return stages;
}

/// An implicit stage may have no solution where a term jumps, however short the step is.
LongMethod::Step LongFieldSteps::try_step(const Period& step) {
  constexpr double share_of_euler_limit = 0.1;
  LongMethod::Step taken = method_->take_step(step, survey_);
  const auto is_short_for = [&](const Survey& survey) {
    return step.stride * std::max(survey.euler_rate, survey.reaction_rate) <= share_of_euler_limit;
  };
  if (!taken.state.empty() || !is_short_for(survey_)) return taken;
  taken.state = method_->take_euler_step(step);
  taken.survey = system().survey_end(taken.state, step);
  if (!taken.survey.is_valid() || !is_short_for(taken.survey)) taken.state.clear();
  return taken;
}

/// A change equal to the limit of ReactionFeatures counts as an error equal to the tolerance.
double LongFieldSteps::error_of(const Period& step, const LongMethod::Step& taken) {
  if (taken.state.empty()) return math::infinity();
  double error = relative_error(step, taken, false, setup().tolerance);
  const std::vector<double> allowed = system().features().longest_changes(system().ranges_with(taken.survey));
  if (std::isinf(std::ranges::min(allowed))) return error;
  const std::vector<double> changes = method_->changes_to(taken.state);
  const double most_excess = step.stride / shortest_for_features(taken.survey);
  for (std::size_t field = 0; field < allowed.size(); ++field) {
    const double excess = std::min(changes[field] / allowed[field], most_excess);
    error = std::max(error, setup().tolerance * excess * excess * excess);
  }
  return error;
}

double LongFieldSteps::relative_error(const Period& step, const LongMethod::Step& taken, bool is_lasting,
                                      double least) {
  const std::vector<Range> ranges = system().ranges_with(taken.survey);
  const std::vector<double> errors = method_->errors(step, taken.state, is_lasting);
  double greatest = 0;
  for (std::size_t field = 0; field < errors.size(); ++field) {
    const double noise = round_off(setup().compute.precision, ranges[field]);
    const double relative = errors[field] / ranges[field].scale();
    greatest = std::max(greatest, errors[field] <= noise
                                      ? least * errors[field] / std::max(noise, least * ranges[field].scale())
                                      : relative);
  }
  return greatest;
}

/// The steps have shrunk until the state lies just before the fault, so this looks a little way ahead.
void LongFieldSteps::explain_failure(const Period& step) {
  const double reach = 100 * std::max(step.stride, shortest_step(step.start, 0));
  const Period ahead = Period::whole(step.start, step.start + reach);
  const State guess = method_->take_euler_step(ahead);
  give_up(ahead, &guess);
}

void LongFieldSteps::keep(const Period& step, LongMethod::Step& taken) {
  constexpr double harmless_growth = 15;
  const double growth_rate = std::min(survey_.growth_rate, taken.survey.growth_rate);
  growth_ = growth_rate > 0 || growth_ > harmless_growth ? growth_ + step.stride * growth_rate : 0;
  if (growth_ > harmless_growth && linearised() != nullptr &&
      survey_.spectral_radius > 2 * survey_.reaction_rate)
    warn(
        "time.scheme: the reactions may have amplified the errors of the implicit solves a millionfold. That "
        "spoils a field which should rest at an unstable value, as it does ahead of a front; compare with "
        "rkl2");
  system().state().swap(taken.state);
  system().note(taken.survey);
  survey_ = taken.survey;
}

}  // namespace halocline
