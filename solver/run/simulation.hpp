#pragma once

#include "core/stopwatch.hpp"
#include "io/output/summary_file.hpp"
#include "io/progress_meter.hpp"
#include "solver/run/pacer.hpp"
#include "solver/run/recorder.hpp"
#include "solver/run/time_marcher.hpp"

namespace halocline {

/// The time loop.
class Simulation {
 public:
  /// What a simulation works with. All of it must outlive the simulation.
  struct Parts {
    const Plan& plan;
    Model& model;
    const ModelFields& fields;
    const Subdomain& subdomain;
    Console& console;
    const Stopwatch& since_launch;
  };

  /// Collective. The model must hold the state at `start`.
  Simulation(const Parts& parts, const StartingPoint& start, std::optional<double> wall_time);

  /// Collective. Its time is counted as set-up, not as stepping.
  void warm_up();

  /// Collective. Runs to the end, or until it must stop.
  StopReason run();

  const Clock& clock() const { return marcher_.clock(); }

  /// Collective. The run's outcome so far. The caller fills in Outcome::results.
  Outcome outcome(StopReason reason);

 private:
  StopReason loop();
  StepBatch advance();
  std::optional<StopReason> test_state();
  bool output(bool snapshot, bool row, bool last);
  bool checkpoint();
  RestartState restart_state(const std::optional<Timings>& timings) const;
  Timings timings();

  Parts parts_;
  InputChecksums inputs_;
  double planned_dt_;
  TimeMarcher marcher_;
  Recorder recorder_;
  Pacer pacer_;
  ProgressMeter progress_;
  /// `halo_wait` and `total` here cover only the time before the last resume. timings() adds the time since.
  Timings timings_;
  double warm_up_wait_ = 0;
};

}  // namespace halocline
