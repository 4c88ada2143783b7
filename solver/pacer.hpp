#pragma once

#include <optional>

#include "io/summary_file.hpp"

namespace halocline {

/// What a rank has seen of a leg. Merged over all ranks, it leads them to the same decisions.
struct LegReport {
  double seconds = 0;        ///< Spent on the leg.
  double elapsed = 0;        ///< Since the program started.
  double longest_write = 0;  ///< Of a snapshot or checkpoint so far; zero before the first.
  bool signalled = false;

  void merge(const LegReport& other);
};

/// Makes the decisions that depend on the wall clock: how long the next leg is, and when to write a
/// checkpoint or stop. None of them changes the answer.
class Pacer {
 public:
  struct Settings {
    int depth = 1;
    Interval checkpoint_every;
    std::optional<double> wall_time;
    double snapshot_bytes = 0;
  };

  explicit Pacer(const Settings& settings) : settings_(settings), leg_steps_(settings.depth) {}

  /// The most steps to take before the ranks next confer.
  Index most_steps(Index step) const;

  void observe(Index steps, const LegReport& report);

  std::optional<StopReason> stop_reason() const;

  /// Whether a periodic checkpoint is due. Saying yes starts the next period.
  bool take_checkpoint_turn(Index step);

 private:
  double seconds_to_reserve(double wall_time) const;

  Settings settings_;
  Index leg_steps_;
  LegReport latest_;
  std::optional<double> period_start_;
};

}  // namespace halocline
