#include "io/progress_meter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace halocline {

void ProgressMeter::update(const Clock& clock) {
  const double elapsed = stopwatch_.seconds();
  const double fraction = fraction_at(clock);
  if (!line_is_due(fraction, elapsed)) return;
  shown_seconds_ = elapsed;
  shown_fraction_ = fraction;

  const double steps_per_second = static_cast<double>(clock.step - start_.step) / elapsed;
  const std::string figures =
      fmt::format("{:3}%  t = {:.4g}  {}  {} left", static_cast<int>(100 * fraction), clock.time,
                  format_rate(steps_per_second * static_cast<double>(cells_)),
                  format_duration(elapsed * (1 - fraction) / (fraction - fraction_at(start_))));
  if (console_.is_terminal()) {
    constexpr int width = 20;
    console_.show_status(fmt::format(
        "[{:<{}}] {}", std::string(static_cast<std::size_t>(width * fraction), '#'), width, figures));
  } else {
    console_.say(fmt::format("step {}{}  {}", clock.step,
                             end_.steps ? fmt::format(" of {}", *end_.steps) : "", figures));
  }
}

double ProgressMeter::fraction_at(const Clock& clock) const {
  return end_.steps ? static_cast<double>(clock.step) / static_cast<double>(*end_.steps)
                    : clock.time / end_.time.value();
}

/// A log gets a line for each tenth of the run, and at least one every few minutes.
bool ProgressMeter::line_is_due(double fraction, double elapsed) const {
  const double waited = elapsed - shown_seconds_;
  if (console_.is_terminal()) return waited >= 0.1 || shown_seconds_ == 0;
  return fraction >= shown_fraction_ + 0.1 || waited >= std::clamp(shown_seconds_, 2.0, 300.0);
}

std::string format_rate(double cell_updates_per_second) {
  const double billions = 1e-9 * cell_updates_per_second;
  return billions >= 100 ? fmt::format("{:.0f} Gcell/s", billions) : fmt::format("{:.3g} Gcell/s", billions);
}

}  // namespace halocline
