#pragma once

#include "core/stopwatch.hpp"
#include "io/progress.hpp"
#include "solver/integrator.hpp"
#include "solver/pacer.hpp"
#include "solver/recorder.hpp"
#include "solver/starting_point.hpp"

namespace halocline {

/// The time loop.
class Simulation {
 public:
  /// What a simulation works with. All of it must outlive the simulation.
  struct Parts {
    Block& block;
    const Plan& plan;
    Console& console;
    const Stopwatch& since_launch;
  };

  /// Collective. The field must hold the state at `start`.
  Simulation(const Parts& parts, const StartingPoint& start, std::optional<double> wall_time);

  /// Collective. Counts as set-up.
  void warm_up();

  /// Collective. Runs to the end, or until it must stop.
  Outcome run();

 private:
  StopReason loop();
  Leg advance();
  std::optional<StopReason> test_field();
  bool output(bool snapshot, bool row, bool last);
  bool checkpoint();
  Timings timings();

  Block& block_;
  const Plan& plan_;
  const Stopwatch& since_launch_;
  Clock clock_;
  RestartState start_state_;
  Integrator integrator_;
  Recorder recorder_;
  Pacer pacer_;
  Progress progress_;
  Timings timings_;  ///< Its halo wait and total are those of earlier starts alone.
  double warm_up_wait_ = 0;
};

}  // namespace halocline
