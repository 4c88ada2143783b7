#pragma once

#include "core/stopwatch.hpp"
#include "io/progress.hpp"
#include "solver/pacer.hpp"
#include "solver/recorder.hpp"
#include "solver/starting_point.hpp"

namespace halocline {

/// The time loop.
class Simulation {
 public:
  /// What a simulation works with. All of it must outlive the simulation.
  struct Parts {
    const Communicator& communicator;
    const Case& setup;
    const Plan& plan;
    Backend& backend;
    Stepper& stepper;
    DistributedField& field;
    Console& console;
    const Stopwatch& since_launch;
  };

  /// Collective. The field must hold the state at `start`.
  Simulation(const Parts& parts, const StartingPoint& start, std::optional<double> wall_time);

  /// Collective. Loads the kernels, connects the ranks and raises the device's clocks, as part of the set-up.
  void warm_up();

  /// Collective. Runs to the end, or until it must stop.
  Outcome run();

 private:
  StopReason loop();
  void advance(const Leg& leg);
  bool output();
  bool checkpoint();
  Timings timings();

  Parts parts_;
  const Schedule& schedule_;
  Clock clock_;
  std::uint64_t initial_checksum_;
  Recorder recorder_;
  Pacer pacer_;
  Progress progress_;
  Timings timings_;  ///< Its halo wait and total are those of earlier starts alone.
  double warm_up_wait_ = 0;
};

}  // namespace halocline
