#include "io/progress_meter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace halocline {

void SteadyForecast::observe(double seconds, double distance) {
  constexpr double allowed_spread = 0.15;
  const bool is_usable = std::isfinite(distance) && distance > 1;
  if (!is_usable || !last_halving_ || distance > last_halving_->distance) {
    if (!watched_since_) watched_since_ = seconds;
    falling_since_ = seconds;
    last_halving_ = is_usable ? std::optional(Sample{seconds, distance}) : std::nullopt;
    seconds_per_halving_.reset();
    is_regular_ = false;
    return;
  }
  const double halvings = std::log2(last_halving_->distance / distance);
  if (halvings < 1) return;
  const double pace = (seconds - last_halving_->seconds) / halvings;
  is_regular_ = seconds_per_halving_ && std::abs(pace - *seconds_per_halving_) <= allowed_spread * pace;
  seconds_per_halving_ = pace;
  last_halving_ = {seconds, distance};
}

std::optional<double> SteadyForecast::seconds_left(double now) const {
  if (!is_regular_ || now - falling_since_ < falling_since_ - *watched_since_) return {};
  const double waited = now - last_halving_->seconds;
  const double left = *seconds_per_halving_ * std::log2(last_halving_->distance) - waited;
  const bool is_overdue = waited > 2 * *seconds_per_halving_ || left < 0;
  return is_overdue ? std::nullopt : std::optional(left);
}

std::optional<std::string> ProgressMeter::update(const Progress& now) {
  if (now.distance_from_steady) forecast_.observe(now.seconds, *now.distance_from_steady);
  const double elapsed = now.seconds - start_.seconds;
  const double fraction = fraction_at(now.clock);
  if (!line_is_due(fraction, elapsed)) return {};
  shown_seconds_ = elapsed;
  shown_fraction_ = fraction;
  return settings_.stops_when_steady ? describe_way_to_steady(now) : describe_way_to_end(now);
}

double ProgressMeter::fraction_at(const Clock& clock) const {
  const Interval& end = settings_.end;
  return end.steps ? static_cast<double>(clock.step) / static_cast<double>(*end.steps)
                   : clock.time / end.time.value();
}

double ProgressMeter::seconds_to_end(const Progress& now) const {
  const double fraction = fraction_at(now.clock);
  return (now.seconds - start_.seconds) * (1 - fraction) / (fraction - fraction_at(start_.clock));
}

/// A log gets a line for each tenth of the run, and at least one every few minutes.
bool ProgressMeter::line_is_due(double fraction, double elapsed) const {
  const double waited = elapsed - shown_seconds_;
  if (settings_.for_terminal) return waited >= 0.1 || shown_seconds_ == 0;
  return fraction >= shown_fraction_ + 0.1 || (!settings_.has_time && shown_seconds_ == 0) ||
         waited >= std::clamp(shown_seconds_, 2.0, 300.0);
}

std::string ProgressMeter::describe_speed(const Progress& now) const {
  const double updates =
      static_cast<double>(now.stages - start_.stages) * static_cast<double>(settings_.cells);
  return fmt::format("t = {:.4g}  {}", now.clock.time, format_rate(updates / (now.seconds - start_.seconds)));
}

std::string ProgressMeter::describe_way_to_end(const Progress& now) const {
  const double fraction = fraction_at(now.clock);
  const std::string figures = fmt::format("{:3}%  {}  {} left", static_cast<int>(100 * fraction),
                                          describe_speed(now), format_duration(seconds_to_end(now)));
  if (settings_.for_terminal) {
    constexpr int width = 20;
    return fmt::format("[{:<{}}] {}", std::string(static_cast<std::size_t>(width * fraction), '#'), width,
                       figures);
  }
  return fmt::format("step {}{}  {}", now.clock.step,
                     settings_.end.steps ? fmt::format(" of {}", *settings_.end.steps) : "", figures);
}

/// The end of such a run is only a limit, so the share of it that has passed is not shown.
std::string ProgressMeter::describe_way_to_steady(const Progress& now) const {
  const std::string start = settings_.has_time
                                ? fmt::format("step {}  {}  ", now.clock.step, describe_speed(now))
                                : fmt::format("iteration {}  ", now.clock.step);
  if (!now.distance_from_steady) return start + "not yet tested for a steady state";
  if (!std::isfinite(*now.distance_from_steady)) return start + "far from steady";
  std::string line = start + fmt::format("{:.3g}x from steady", *now.distance_from_steady);
  const std::optional<double> left = forecast_.seconds_left(now.seconds);
  if (!left) return line;
  // If the steps grow, the time to the end is unknown too.
  const double seconds = settings_.end.steps ? std::min(*left, seconds_to_end(now)) : *left;
  return fmt::format("{}, about {} left", line, format_duration(seconds));
}

std::string format_rate(double cell_updates_per_second) {
  const double billions = 1e-9 * cell_updates_per_second;
  return billions >= 100 ? fmt::format("{:.0f} Gcell/s", billions) : fmt::format("{:.3g} Gcell/s", billions);
}

}  // namespace halocline
