#pragma once

#include <bitset>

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
    TimeAverage& average;
    Subdomain& subdomain;
    const Placement& placement;
    Console& console;
    const Stopwatch& since_launch;
  };

  /// Collective. The model must hold the state at `start`.
  Simulation(const Parts& parts, const StartingPoint& start, EarlierOutputs earlier,
             std::optional<double> wall_time);

  /// Collective. Its time is counted as set-up, not as stepping.
  void warm_up();

  /// Collective. Runs to the end, or until it must stop.
  StopReason run();

  const Clock& clock() const { return marcher_.clock(); }

  /// Collective. The run's outcome so far. The caller fills in Outcome::results and Outcome::halos.
  Outcome outcome(StopReason reason);

 private:
  /// The outputs that the present step still needs.
  struct DueOutputs {
    bool snapshot = false;
    bool row = false;
    std::bitset<OutputIntervals::most_slices> slices{};

    static DueOutputs all() { return {true, true, ~decltype(slices)()}; }
    bool any() const { return snapshot || row || slices.any(); }
  };

  StopReason loop();
  StopReason stop_at_invalid_data(const SharedError& error);
  std::optional<StopReason> pause_between_batches();
  void show_progress();
  void advance();
  std::optional<StopReason> test_state();
  DueOutputs due_after(const StepBatch& batch, double start_time) const;
  bool output(bool last);
  void write_fields(const StateStatistics& state, bool last);
  bool checkpoint(AfterFile after);
  template <class Work>
  void count_as_output(const Work& work);
  RestartState restart_state(const std::optional<Timings>& timings) const;
  Timings timings();
  Progress progress() const;

  Parts parts_;
  InputChecksums inputs_;
  double planned_dt_;
  TimeMarcher marcher_;
  Recorder recorder_;
  Pacer pacer_;
  std::optional<ProgressMeter> progress_;  ///< Made when the stepping begins.
  DueOutputs due_;
  std::string failure_;
  /// `halo_wait` and `total` here cover only the time before the last resume. timings() adds the time since.
  Timings timings_;
  double halo_wait_in_setup_;
};

}  // namespace halocline
