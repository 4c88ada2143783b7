#pragma once

#include "core/schedule.hpp"
#include "core/stopwatch.hpp"
#include "io/console.hpp"

namespace halocline {

/// Shows how far a run has come: as a bar on a terminal, and otherwise as a line now and then.
class Progress {
 public:
  Progress(Console& console, Index cells, Index first_step, Index last_step)
      : console_(console), cells_(cells), first_step_(first_step), last_step_(last_step) {}

  void update(const Clock& clock);

 private:
  bool line_is_due(double fraction, double elapsed) const;

  Console& console_;
  Index cells_;
  Index first_step_;
  Index last_step_;
  Stopwatch stopwatch_;
  double shown_seconds_ = 0;
  double shown_fraction_ = 0;
};

/// "1712 Gcell/s".
std::string format_rate(double cell_updates_per_second);

}  // namespace halocline
