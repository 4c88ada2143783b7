#pragma once

#include "core/schedule.hpp"
#include "core/stopwatch.hpp"
#include "io/console.hpp"

namespace halocline {

/// Shows how far a run has come: as a bar on a terminal, and otherwise as a line now and then.
class ProgressMeter {
 public:
  /// `end` is a number of steps if that is known, and otherwise the end time.
  ProgressMeter(Console& console, Index cells, const Clock& start, const Interval& end)
      : console_(console), cells_(cells), start_(start), end_(end) {}

  void update(const Clock& clock);

 private:
  double fraction_at(const Clock& clock) const;
  bool line_is_due(double fraction, double elapsed) const;

  Console& console_;
  Index cells_;
  Clock start_;
  Interval end_;
  Stopwatch stopwatch_;
  double shown_seconds_ = 0;
  double shown_fraction_ = 0;
};

/// A rate as text, such as "1712 Gcell/s".
std::string format_rate(double cell_updates_per_second);

}  // namespace halocline
