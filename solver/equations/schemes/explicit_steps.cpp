#include "solver/equations/schemes/explicit_steps.hpp"

#include <fmt/format.h>

#include <numeric>

#include "solver/transport/schemes/short_steps.hpp"
#include "solver/transport/schemes/time_scheme.hpp"

namespace halocline {
namespace {

constexpr Index first_window = 8;

/// From one window to the next, for its steps and for their length.
constexpr int most_growth = 4;

/// In a computed flow a step has several stages, each of at most this share of the longest Euler step. At the
/// very limit, they would not damp the shortest waves.
constexpr double share_in_flow = 1 / 1.2;
constexpr double most_euler_steps_in_flow = 8;

}  // namespace

void ExplicitFieldSteps::start(const Survey& survey) {
  limits_ = limits_of(survey);
  window_ = first_window;
  window_end_ = 0;
  if (setup().flow) return;
  dt_ = setup().dt ? *setup().dt : longest_step(limits_);
  stability_.reset();
  if (setup().dt) stability_.test(survey, {});
  warn_of_rounding(survey);
}

void ExplicitFieldSteps::save(Attributes& saved) const {
  saved.add({{"field_dt", dt_},
             {"euler_rate", limits_.euler_rate},
             {"accurate_step", limits_.accurate_step},
             {"window", window_},
             {"window_end", window_end_}});
  stability_.save(saved);
}

void ExplicitFieldSteps::restore(const Attributes& saved) {
  dt_ = saved.get<double>("field_dt");
  limits_ = {saved.get<double>("euler_rate"), saved.get<double>("accurate_step")};
  window_ = saved.get<Index>("window");
  window_end_ = saved.get<Index>("window_end");
  stability_.restore(saved);
}

StepsTaken ExplicitFieldSteps::advance(const Clock& from, const Schedule& schedule, Index most_steps) {
  if (setup().dt) return take_given_steps(from, schedule, most_steps);
  const bool opens = from.step >= window_end_;
  const Clock start = opens ? from.anchored_here() : from;
  std::optional<TriedSteps> whole = opens ? open_window(start, schedule) : std::nullopt;
  if (blow_up()) return {schedule.with_step(dt_).next_batch(start, 1)};
  const StepBatch batch =
      schedule.with_step(dt_).next_batch(start, std::min(most_steps, window_end_ - from.step));
  if (whole && batch.arrival.step == window_end_) return keep(std::move(*whole), batch);
  whole.reset();
  return keep(try_steps(batch), batch);
}

void ExplicitFieldSteps::cover(const Period& period, double carrying_rate, bool /*is_judged*/) {
  double longest = longest_step(limits_, carrying_rate);
  for (double time = period.start; time < period.end;) {
    const double steps = std::max(std::ceil((period.end - time) / longest), 1.0);
    const Period step = Period::whole(time, steps == 1 ? period.end : time + (period.end - time) / steps);
    if (const double in_pulses = longest_in_pulses(step, carrying_rate);
        step.stride > in_pulses / share_of_step_limit) {
      longest = std::max(in_pulses, step.stride / 4);
      if (longest > shortest_step(time, period.stride)) continue;
    }
    const int count = stages_per_step(step.stride, carrying_rate);
    const std::vector<StageInputs> stages = stages_of(step, count);
    State trial = system().stepper().advance(system().state(), std::ssize(stages),
                                             [&](Index stage) { return stages[stage]; });
    const Survey at_end = system().survey(trial, step.end);
    const double stage_length = step.stride / (count - 1);
    if (at_end.is_valid() && stage_length * (carrying_rate + at_end.euler_rate) <= 1 &&
        step.stride <= 2 * limits_of(at_end).accurate_step) {
      system().state().swap(trial);
      system().note(at_end);
      limits_ = limits_of(at_end);
      time = step.end;
      longest = std::min(longest_step(limits_, carrying_rate), most_growth * longest);
    } else if (step.stride > shortest_step(time, period.stride)) {
      longest = step.stride / 2;
    } else {
      trial.clear();
      return explain_failure(step, count);
    }
  }
}

/// The error of an Euler step is dt^2 / 2 times the bend. That of the other schemes has one more factor of dt
/// times the rate of the reactions. A field that has hardly begun to change has no scale yet, so there is a
/// floor.
ExplicitFieldSteps::Limits ExplicitFieldSteps::limits_of(const Survey& survey) const {
  const std::vector<Range> ranges = system().ranges_with(survey);
  double accurate = math::infinity();
  for (std::size_t field = 0; field < ranges.size(); ++field) {
    const double bend = survey.fields[field].bend;
    const double allowed = setup().tolerance * ranges[field].scale();
    if (!(bend > 0 && std::isfinite(bend))) continue;
    const double for_euler = std::sqrt(2 * allowed / bend);
    const double for_others =
        survey.reaction_rate > 0 ? std::cbrt(6 * allowed / (bend * survey.reaction_rate)) : for_euler;
    accurate = std::min(accurate, setup().scheme == SchemeChoice::euler ? for_euler : for_others);
  }
  const double quickest = quickest_rate(survey);
  const double floor = quickest > 0 ? std::min(10 * setup().tolerance, 1.0) / quickest : 0;
  accurate = accurate == 0 && floor == 0 ? math::infinity() : std::max(accurate, floor);
  for (std::size_t field = 0; const double change : system().features().longest_changes(ranges))
    accurate = std::min(
        accurate, std::max(change / survey.fields[field++].greatest_rate, shortest_for_features(survey)));
  return {survey.euler_rate, accurate};
}

double ExplicitFieldSteps::longest_step(const Limits& limits, double carrying_rate) const {
  if (setup().flow)
    return std::min(most_euler_steps_in_flow / (carrying_rate + limits.euler_rate / share_in_flow),
                    limits.accurate_step);
  const double longest = std::min(share_of_step_limit / limits.euler_rate, limits.accurate_step);
  if (longest < setup().end.time.value_or(math::infinity())) return longest;
  return dt_ > 0 && !setup().end.time ? dt_ : step_without_limit();
}

ExplicitFieldSteps::Verdict ExplicitFieldSteps::judge(const Survey& at_end, double dt) const {
  if (!at_end.is_valid()) return Verdict::invalid;
  return dt * at_end.euler_rate <= 1 && dt <= 2 * limits_of(at_end).accurate_step ? Verdict::holds
                                                                                  : Verdict::too_long;
}

/// A piece that is within its own limits does no harm, however long its step is. A flow's stages are counted
/// from the latest limits, which this raises.
double ExplicitFieldSteps::longest_in_pulses(const Period& step, double carrying_rate) {
  double longest = math::infinity();
  for (const auto& [piece, survey] : system().survey_pulses(step)) {
    const Limits limits = limits_of(survey);
    if (setup().flow) limits_.euler_rate = std::max(limits_.euler_rate, limits.euler_rate);
    if (piece.stride * limits.euler_rate > 1 || piece.stride > 2 * limits.accurate_step)
      longest = std::min(longest, longest_step(limits, carrying_rate));
  }
  return longest;
}

double ExplicitFieldSteps::longest_in_pulses(const StepBatch& window) {
  double longest = math::infinity();
  for (Index step = 0; step < window.steps; ++step)
    longest = std::min(longest, longest_in_pulses(period_of(window, step), 0));
  return longest;
}

/// The plan's own warning cannot see a source that depends on the fields.
void ExplicitFieldSteps::warn_of_rounding(const Survey& survey) {
  if (setup().compute.precision != Precision::float32) return;
  for (std::size_t field = 0; const Survey::OfField& own : survey.fields) {
    const double ulps = dt_ * own.greatest_rate / (epsilon_of(Precision::float32) * own.range.magnitude());
    if (ulps > 0 && ulps < 2 && !setup().fields[field].physics.is_linear())
      warn(
          fmt::format("in single precision {} changes by at most {:.2g} ulp in the first step, so rounding "
                      "may freeze it; use "
                      "double precision, or subtract a constant offset from the field",
                      setup().fields[field].name, ulps));
    ++field;
  }
}

int ExplicitFieldSteps::stages_per_step(double dt, double carrying_rate) const {
  if (!setup().flow) return setup().scheme == SchemeChoice::euler ? 1 : 3;
  return std::max(static_cast<int>(std::ceil(dt * (carrying_rate + limits_.euler_rate / share_in_flow))), 1) +
         1;
}

std::vector<StageInputs> ExplicitFieldSteps::stages_of(const Period& step, int count) {
  std::vector<StageInputs> stages;
  for (const Period& piece : system().pieces_of(step)) {
    StageAt stage_at = euler_stages(piece.stride);
    if (count > 1)
      stage_at = setup().flow ? ssp_rk2_stages(piece.stride, count) : ssp_rk3_stages(piece.stride);
    for (int number = 0; number < count; ++number)
      stages.push_back(system().inputs_for(piece).with(stage_at(number)));
  }
  return stages;
}

ExplicitFieldSteps::TriedSteps ExplicitFieldSteps::try_steps(const StepBatch& batch) {
  std::vector<StageInputs> waiting;
  std::size_t taken = 0;
  Index step = 0;
  TriedSteps trial;
  // The stages are listed as they are needed, so that the host works while the device does.
  trial.state = system().stepper().advance(system().state(), [&]() -> std::optional<StageInputs> {
    if (taken == waiting.size()) {
      if (step == batch.steps) return {};
      waiting = stages_of(period_of(batch, step++), stages_per_step(batch.dt, 0));
      taken = 0;
    }
    ++trial.stages;
    return waiting[taken++];
  });
  return trial;
}

StepsTaken ExplicitFieldSteps::keep(TriedSteps trial, const StepBatch& batch) {
  system().state().swap(trial.state);
  return {batch, trial.stages};
}

/// If the steps fail, the batch ends at the last good one, and the next call says why.
StepsTaken ExplicitFieldSteps::take_given_steps(const Clock& from, const Schedule& schedule,
                                                Index most_steps) {
  most_steps = std::min(most_steps, steps_to_multiple(from.step, StabilityTest::period));
  for (StepBatch batch = schedule.next_batch(from, most_steps);;
       batch = schedule.next_batch(from, batch.steps / 2)) {
    TriedSteps trial = try_steps(batch);
    const Survey at_end = system().survey(trial.state, batch.arrival.time);
    if (at_end.is_valid()) {
      stability_.test_pulses(batch);
      if (batch.arrival.step % StabilityTest::period == 0 || batch.ends_in_snapshot || batch.ends_in_row) {
        if (const Warning doubt = stability_.test(at_end, batch.arrival); doubt && batch.ends_in_snapshot)
          warn(doubt);
      }
      return keep(std::move(trial), batch);
    }
    if (batch.steps > 1) continue;
    trial.state.clear();
    stability_.test_pulses(batch);
    stability_.test(system().survey(system().state(), from.time), from);
    explain_failure(period_of(batch), stages_per_step(batch.dt, 0));
    return {batch};
  }
}

/// A window that fails becomes shorter. Once it is a single step, the step does.
std::optional<ExplicitFieldSteps::TriedSteps> ExplicitFieldSteps::open_window(const Clock& from,
                                                                              const Schedule& schedule) {
  const double usual = longest_step(limits_);
  double dt = std::min(usual, most_growth * dt_);
  Index steps = calm_window(from, dt);
  while (true) {
    const StepBatch window =
        schedule.without_step_counts().with_step(dt).next_batch(from, steps_to_multiple(from.step, steps));
    if (const double in_pulses = longest_in_pulses(window);
        window.dt > std::max(in_pulses, shortest_step(from.time, 0))) {
      dt = window.steps > 1 ? dt : std::clamp(in_pulses, window.dt / 4, window.dt / 2);
      steps = std::max<Index>(window.steps > 1 ? steps / most_growth : 1, 1);
      continue;
    }
    TriedSteps trial = try_steps(window);
    const Survey at_end = system().survey(trial.state, window.arrival.time);
    const Verdict verdict = dt > shortest_step(from.time, 0) ? judge(at_end, window.dt) : Verdict::invalid;
    if (verdict == Verdict::holds) {
      dt_ = dt;
      accept_window(at_end, window, steps);
      return trial;
    }
    if (window.steps > 1) {
      window_ = steps = std::max<Index>(steps / most_growth, 1);
    } else if (window.dt > shortest_step(from.time, verdict == Verdict::invalid ? usual : 0)) {
      steps = 1;
      dt = std::clamp(verdict == Verdict::invalid ? 0 : longest_step(limits_of(at_end)), window.dt / 10,
                      window.dt / 2);
    } else {
      trial.state.clear();
      explain_failure(period_of(window), stages_per_step(window.dt, 0));
      return {};
    }
  }
}

Index ExplicitFieldSteps::calm_window(const Clock& from, double dt) const {
  Index steps = window_;
  while (steps > 1 && !system().changing_terms().is_calm(
                          Period::whole(from.time, from.time + static_cast<double>(steps) * dt)))
    steps /= 2;
  return steps;
}

/// Windows grow while the limit hardly moves, and shrink if it rises so fast that their steps are wasted.
void ExplicitFieldSteps::accept_window(const Survey& at_end, const StepBatch& window, Index steps) {
  const double before = longest_step(limits_);
  limits_ = limits_of(at_end);
  system().note(at_end);
  window_end_ = window.arrival.step;
  const double rise = longest_step(limits_) / before;
  const bool was_whole = steps == window_ && window_end_ % steps == 0;
  const double least_rise =
      limits_.accurate_step * limits_.euler_rate < share_of_step_limit / 2 ? 0.85 : 0.975;
  if (was_whole && rise > least_rise && rise < 1.25)
    window_ = std::min(most_growth * window_, longest_window);
  if (rise > 2) window_ = std::max<Index>(window_ / 2, 1);
}

/// The fault may show only in a later stage of the step.
void ExplicitFieldSteps::explain_failure(const Period& step, int count) {
  const std::vector<StageInputs> stages = stages_of(step, count);
  const auto after = [&](std::size_t number) {
    return system().stepper().advance(system().state(), static_cast<Index>(number),
                                      [&](Index stage) { return stages[stage]; });
  };
  std::size_t finite = 0;
  for (std::size_t failed = stages.size() + 1; failed - finite > 1;) {
    const std::size_t middle = std::midpoint(finite, failed);
    (system().is_finite(after(middle)) ? finite : failed) = middle;
  }
  const State last = finite > 0 ? after(finite) : State();
  if (finite < stages.size())
    system().require_valid_data(finite > 0 ? last : system().state(), stages[finite]);
  give_up(step, finite > 0 ? &last : nullptr);
}

}  // namespace halocline
