#include "solver/run/pacer.hpp"

#include <algorithm>

namespace halocline {
namespace {

/// The target duration of a batch. It is short enough to react promptly to a signal, and long enough that
/// merging the ranks' BatchReports after each batch has a negligible cost.
constexpr double batch_seconds = 0.1;

/// The speed of a slow disk, which is assumed until a write has been timed.
constexpr double assumed_bytes_per_second = 100e6;

}  // namespace

void BatchReport::merge(const BatchReport& other) {
  seconds = std::max(seconds, other.seconds);
  elapsed = std::max(elapsed, other.elapsed);
  writes.merge(other.writes);
  signalled = signalled || other.signalled;
}

Index Pacer::most_steps(Index step) const {
  const std::optional<Index>& period = settings_.checkpoint_every.steps;
  return period ? std::min(batch_steps_, steps_to_multiple(step, *period)) : batch_steps_;
}

void Pacer::observe(Index steps, const BatchReport& report) {
  latest_ = report;
  // The checkpoint period starts with the first batch after a checkpoint. Otherwise a write that is slower
  // than the period would leave no time for steps.
  if (!period_start_) period_start_ = report.elapsed - report.seconds;
  // A batch that an output cut short is a poor measure of a full one, so it does not change the batch size.
  if (steps < batch_steps_ && report.seconds < batch_seconds) return;
  const double growth = std::min(batch_seconds / std::max(report.seconds, 1e-9), 16.0);
  batch_steps_ = round_up(std::max<Index>(static_cast<Index>(growth * static_cast<double>(steps)), 1),
                          settings_.steps_per_round);
}

std::optional<StopReason> Pacer::stop_reason() const {
  if (latest_.signalled) return StopReason::signal;
  if (settings_.wall_time &&
      latest_.elapsed + seconds_to_reserve(*settings_.wall_time) >= *settings_.wall_time) {
    return StopReason::wall_time;
  }
  return {};
}

bool Pacer::take_checkpoint_turn(Index step, bool would_wait) {
  const Interval& every = settings_.checkpoint_every;
  if (every.steps) return step % *every.steps == 0;
  if (would_wait) return false;
  if (!every.time || !period_start_ || latest_.elapsed - *period_start_ < *every.time) return false;
  period_start_.reset();
  return true;
}

/// The time that must be left for the run to take another batch. It may need four writes before
/// it has stopped: a snapshot and a periodic checkpoint now, and after that batch a snapshot
/// and the last checkpoint. The files that are unfinished come on top.
double Pacer::seconds_to_reserve(double wall_time) const {
  const WriteProgress& writes = latest_.writes;
  const double guess = std::min(settings_.snapshot_bytes / assumed_bytes_per_second, wall_time / 16);
  const double write = std::max(writes.longest_seconds.value_or(guess), writes.seconds_so_far);
  const double shutdown = std::clamp(0.02 * wall_time, 0.3, 30.0);
  return (4 + writes.unfinished) * write + 2 * std::max(latest_.seconds, batch_seconds) + shutdown;
}

}  // namespace halocline
