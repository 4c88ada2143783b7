#include "core/schedule.hpp"

#include <cmath>
#include <limits>

namespace halocline {
namespace {

bool same_time(double first, double second) {
  return std::abs(first - second) <= 1e-13 * std::max(first, second);
}

bool reached(double time, double target) { return time >= target || same_time(time, target); }

}  // namespace

bool Schedule::finished(const Clock& clock) const {
  return end_.time ? reached(clock.time, *end_.time) : clock.step >= end_.steps;
}

bool Schedule::overshot(const Clock& clock) const {
  return end_.time ? !reached(*end_.time, clock.time) : clock.step > end_.steps;
}

Leg Schedule::next_leg(const Clock& clock, Index most_steps) const {
  if (end_.steps) most_steps = std::min(most_steps, *end_.steps - clock.step);
  if (output_every_.steps)
    most_steps = std::min(most_steps, steps_to_multiple(clock.step, *output_every_.steps));

  const std::optional<double> landing = next_landing(clock.time);
  Leg leg = landing ? leg_towards(*landing, clock, most_steps) : full_steps(clock, most_steps);
  const bool on_output_step = output_every_.steps && leg.arrival.step % *output_every_.steps == 0;
  leg.ends_in_output = leg.ends_in_output || on_output_step || finished(leg.arrival);
  return leg;
}

Schedule::Forecast Schedule::forecast(const Clock& start) const {
  Forecast forecast{.end = start};
  while (!finished(forecast.end)) {
    const Leg leg = next_leg(forecast.end, std::numeric_limits<Index>::max());
    forecast.end = leg.arrival;
    forecast.outputs += leg.ends_in_output ? 1 : 0;
  }
  return forecast;
}

std::optional<double> Schedule::next_landing(double time) const {
  if (!output_every_.time) return end_.time;
  const double every = *output_every_.time;
  double count = std::floor(time / every) + 1;
  if (reached(time, count * every)) ++count;
  if (end_.time && reached(count * every, *end_.time)) return end_.time;
  return count * every;
}

Leg Schedule::leg_towards(double landing, const Clock& clock, Index most_steps) const {
  const double steps_from_anchor = std::min((landing - clock.anchor_time) / dt_, 2 * max_steps);
  const Index nearest_step = clock.anchor_step + std::llround(steps_from_anchor);
  const bool lands_exactly = same_time(time_at(clock, nearest_step), landing);
  const Index last_full_step =
      lands_exactly ? nearest_step : clock.anchor_step + static_cast<Index>(steps_from_anchor);

  Leg leg{.steps = 1, .dt = landing - clock.time, .arrival = {}};
  if (clock.step < last_full_step) {
    leg = full_steps(clock, std::min(most_steps, last_full_step - clock.step));
    if (!lands_exactly || leg.arrival.step < last_full_step) return leg;
  }
  const Index step = clock.step + leg.steps;
  leg.arrival = {.step = step, .time = landing, .anchor_step = step, .anchor_time = landing};
  leg.ends_in_output = true;
  return leg;
}

Leg Schedule::full_steps(const Clock& clock, Index steps) const {
  Clock arrival = clock;
  arrival.step += steps;
  arrival.time = time_at(clock, arrival.step);
  return {.steps = steps, .dt = dt_, .arrival = arrival};
}

double Schedule::time_at(const Clock& clock, Index step) const {
  return clock.anchor_time + static_cast<double>(step - clock.anchor_step) * dt_;
}

}  // namespace halocline
