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

StepBatch Schedule::next_batch(const Clock& clock, Index most_steps) const {
  if (end_.steps) most_steps = std::min(most_steps, *end_.steps - clock.step);
  for (const Interval& every : {snapshots_every_, rows_every_}) {
    if (every.steps) most_steps = std::min(most_steps, steps_to_multiple(clock.step, *every.steps));
  }
  const std::optional<double> snapshot_time = next_landing(snapshots_every_, clock.time);
  const std::optional<double> row_time = next_landing(rows_every_, clock.time);
  const std::optional<double> landing =
      !row_time || (snapshot_time && reached(*row_time, *snapshot_time)) ? snapshot_time : row_time;

  StepBatch batch = landing ? batch_towards(*landing, clock, most_steps) : full_steps(clock, most_steps);
  // The anchor moves to the end of a batch only if the batch lands on an output time or the end time.
  const bool landed = batch.arrival.is_at_anchor();
  const auto is_due = [&](const Interval& every, std::optional<double> time) {
    return finished(batch.arrival) || (every.steps && batch.arrival.step % *every.steps == 0) ||
           (landed && time && reached(batch.arrival.time, *time));
  };
  batch.ends_in_snapshot = is_due(snapshots_every_, snapshot_time);
  batch.ends_in_row = is_due(rows_every_, row_time);
  return batch;
}

Schedule::Forecast Schedule::forecast(const Clock& start) const {
  Forecast forecast{.end = start};
  while (!finished(forecast.end)) {
    const StepBatch batch = next_batch(forecast.end, std::numeric_limits<Index>::max());
    forecast.end = batch.arrival;
    forecast.snapshots += batch.ends_in_snapshot ? 1 : 0;
  }
  return forecast;
}

std::optional<double> Schedule::next_landing(const Interval& interval, double time) const {
  if (!interval.time) return end_.time;
  const double every = *interval.time;
  double count = std::floor(time / every) + 1;
  if (reached(time, count * every)) ++count;
  if (end_.time && reached(count * every, *end_.time)) return end_.time;
  return count * every;
}

StepBatch Schedule::batch_towards(double landing, const Clock& clock, Index most_steps) const {
  const double steps_from_anchor = std::min((landing - clock.anchor_time) / dt_, 2 * max_steps);
  const Index nearest_step = clock.anchor_step + std::llround(steps_from_anchor);
  const bool lands_exactly = same_time(time_at(clock, nearest_step), landing);
  const Index last_full_step =
      lands_exactly ? nearest_step : clock.anchor_step + static_cast<Index>(steps_from_anchor);

  StepBatch batch{.steps = 1, .dt = landing - clock.time, .arrival = {}, .anchor_time = clock.time};
  if (clock.step < last_full_step) {
    batch = full_steps(clock, std::min(most_steps, last_full_step - clock.step));
    if (!lands_exactly || batch.arrival.step < last_full_step) return batch;
  }
  const Index step = clock.step + batch.steps;
  batch.arrival = {.step = step, .time = landing, .anchor_step = step, .anchor_time = landing};
  return batch;
}

StepBatch Schedule::full_steps(const Clock& clock, Index steps) const {
  Clock arrival = clock;
  arrival.step += steps;
  arrival.time = time_at(clock, arrival.step);
  return {.steps = steps,
          .dt = dt_,
          .arrival = arrival,
          .anchor_time = clock.anchor_time,
          .steps_since_anchor = clock.step - clock.anchor_step};
}

double Schedule::time_at(const Clock& clock, Index step) const {
  return clock.anchor_time + static_cast<double>(step - clock.anchor_step) * dt_;
}

}  // namespace halocline
