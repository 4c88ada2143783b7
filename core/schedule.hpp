#pragma once

#include <optional>
#include <vector>

#include "core/index.hpp"

namespace halocline {

/// A duration, in time or in steps. If neither is set, it is infinite.
struct Interval {
  std::optional<double> time{};
  std::optional<Index> steps{};

  bool empty() const { return !time && !steps; }
};

/// When a run has outputs, beside those at its start and its end.
struct OutputIntervals {
  static constexpr std::size_t most_slices = 32;

  Interval snapshots{};
  Interval rows{};  ///< If it is empty, a row of the history is written with each snapshot.
  std::array<Interval, most_slices> slices{};
  std::optional<double> start_of_average{};
};

/// Whether a time is at or after another, apart from round-off.
bool has_reached(double time, double target);

/// A run's current step and time. The time is always anchor_time + (step - anchor_step) dt, so it accumulates
/// no round-off and does not depend on how the steps were grouped into batches. The anchor is reset to the
/// current step when the run lands on an output time, and when dt changes.
struct Clock {
  Index step = 0;
  double time = 0;
  Index anchor_step = 0;
  double anchor_time = 0;

  /// This clock with its anchor reset to the current step, so that later steps may have another dt.
  Clock anchored_here() const { return {step, time, step, time}; }

  bool is_at_anchor() const { return step == anchor_step; }

  friend bool operator==(const Clock&, const Clock&) = default;
};

/// Steps of one length that are taken in one go, with no output between them.
struct StepBatch {
  Index steps = 0;
  double dt = 0;
  Clock arrival;  ///< The clock after the last step.
  bool ends_in_snapshot = false;
  bool ends_in_row = false;  ///< Whether a row of the history is due after the last step.
  /// Where the batch starts. Times that are computed from these do not depend on how the steps were grouped
  /// into batches.
  double anchor_time = 0;
  Index steps_since_anchor = 0;
};

/// The arithmetic of steps, output times and the end. A step that would pass an output time or the end
/// is shortened to land on it, and round-off never adds a step or an output.
class Schedule {
 public:
  /// The most steps in a run. With more, dt would be comparable to the round-off allowed in comparing times.
  static constexpr double max_steps = 1e12;

  /// Where a run will end, and how many snapshots it writes on the way.
  struct Forecast {
    Clock end;
    Index snapshots = 1;  ///< Including the one at the start.
  };

  Schedule(double dt, const Interval& end, const OutputIntervals& outputs = {});

  double dt() const { return dt_; }

  /// The same outputs and end, with another step.
  Schedule with_step(double dt) const;

  /// A copy that keeps only the end and the outputs that are given as times, since only those shorten a step.
  Schedule without_step_counts() const;

  bool finished(const Clock& clock) const;
  bool overshot(const Clock& clock) const;

  /// The next batch: at most `most_steps` steps, stopping at the next output. `clock` must not be finished.
  StepBatch next_batch(const Clock& clock, Index most_steps) const;

  /// Whether an output with this interval is due after a batch that began at `start_time`.
  bool is_due(const Interval& every, double start_time, const Clock& arrival) const;

  Forecast forecast(const Clock& start = {}) const;

 private:
  /// The next time that a step must hit exactly: a multiple of `interval`, or the end time if that is sooner.
  std::optional<double> next_landing(const Interval& interval, double time) const;
  /// The same for all outputs.
  std::optional<double> next_landing(double time) const;
  StepBatch batch_towards(double landing, const Clock& clock, Index most_steps) const;
  StepBatch full_steps(const Clock& clock, Index steps) const;
  double time_at(const Clock& clock, Index step) const;

  double dt_;
  Interval end_;
  Interval snapshots_every_;
  Interval rows_every_;
  std::vector<Interval> slices_every_;
  std::optional<double> start_of_average_;
};

/// The steps from `step` to the next multiple of `period`.
constexpr Index steps_to_multiple(Index step, Index period) { return period - step % period; }

}  // namespace halocline
