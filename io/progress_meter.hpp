#pragma once

#include <optional>
#include <string>

#include "core/schedule.hpp"

namespace halocline {

/// Where a run stands.
struct Progress {
  Clock clock;
  Index stages = 0;    ///< Since step 0, those of rejected steps included.
  double seconds = 0;  ///< On the wall clock, from any origin.
  std::optional<double> distance_from_steady{};
};

/// Estimates when a run's distance from steady will have fallen to 1.
///
/// In the end the slowest mode is all that is left, and each halving of the distance takes equally long.
/// Before that, the past says little about the future. So there is an estimate only while the last two
/// halvings took about the same time, the next is not overdue, and the distance has been falling for most of
/// the time that it has been watched.
class SteadyForecast {
 public:
  void observe(double seconds, double distance);
  std::optional<double> seconds_left(double now) const;

 private:
  struct Sample {
    double seconds;
    double distance;
  };

  std::optional<double> watched_since_;
  double falling_since_ = 0;
  std::optional<Sample> last_halving_;
  std::optional<double> seconds_per_halving_;
  bool is_regular_ = false;
};

/// Describes how far a run has come: as a bar for a terminal, and otherwise as a line now and then.
class ProgressMeter {
 public:
  struct Settings {
    Index cells = 0;
    Interval end;  ///< A number of steps if that is known, and otherwise the end time.
    bool stops_when_steady = false;
    bool has_time = true;  ///< False if the steps are the iterations of a solve.
    bool for_terminal = false;
  };

  ProgressMeter(const Settings& settings, const Progress& start) : settings_(settings), start_(start) {}

  /// Returns a line if one is due.
  std::optional<std::string> update(const Progress& now);

 private:
  double fraction_at(const Clock& clock) const;
  double seconds_to_end(const Progress& now) const;
  bool line_is_due(double fraction, double elapsed) const;
  std::string describe_speed(const Progress& now) const;
  std::string describe_way_to_end(const Progress& now) const;
  std::string describe_way_to_steady(const Progress& now) const;

  Settings settings_;
  Progress start_;
  SteadyForecast forecast_;
  double shown_seconds_ = 0;
  double shown_fraction_ = 0;
};

/// A rate as text, such as "1712 Gcell/s".
std::string format_rate(double cell_updates_per_second);

}  // namespace halocline
