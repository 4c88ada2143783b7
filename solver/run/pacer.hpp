#pragma once

#include <optional>

#include "core/schedule.hpp"
#include "io/output/run_record.hpp"
#include "io/output/write_progress.hpp"

namespace halocline {

/// What a rank has measured during a batch of steps. The reports are merged over all ranks, so that every
/// rank's Pacer makes the same decisions.
struct BatchReport {
  double seconds = 0;  ///< Spent on the batch.
  double elapsed = 0;  ///< Since the program started.
  WriteProgress writes{};
  bool signalled = false;

  void merge(const BatchReport& other);
};

/// Makes the decisions that depend on the wall clock: how many steps the next batch has, and when to write a
/// checkpoint or stop. None of them changes the answer.
class Pacer {
 public:
  struct Settings {
    int steps_per_round = 1;
    Interval checkpoint_every;
    std::optional<double> wall_time;
    double snapshot_bytes = 0;
  };

  explicit Pacer(const Settings& settings) : settings_(settings), batch_steps_(settings.steps_per_round) {}

  /// The most steps to take before the ranks next compare their reports.
  Index most_steps(Index step) const;

  void observe(Index steps, const BatchReport& report);

  std::optional<StopReason> stop_reason() const;

  /// Whether a periodic checkpoint is due. Returning true also starts the next period. One that goes by the
  /// wall clock is put off for as long as it would have to wait for another file.
  bool take_checkpoint_turn(Index step, bool would_wait);

 private:
  double seconds_to_reserve(double wall_time) const;

  Settings settings_;
  Index batch_steps_;
  BatchReport latest_;
  std::optional<double> period_start_;
};

}  // namespace halocline
