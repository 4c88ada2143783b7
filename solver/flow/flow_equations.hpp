#pragma once

#include "solver/flow/body_force.hpp"
#include "solver/flow/flow_state.hpp"
#include "solver/flow/flow_walls.hpp"
#include "solver/flow/projector.hpp"

namespace halocline {

/// The terms of a flow's equations on a rank's device, from which the time schemes make their steps. Its
/// operations are collective, and throw a SharedError for invalid data.
class FlowEquations {
 public:
  /// As in flow::Momentum.
  struct Stage {
    flow::MomentumFactors factors;
    const Velocity& start;
    const Velocity& source;
    std::array<FieldView, 2> pressures;
    std::array<double, axis_count> driving_force;
    double time;                  ///< Of the source.
    flow::WallTables next_walls;  ///< At the time of the target.
  };

  /// What sets the fluid in motion at an instant.
  struct Drive {
    BoundaryExtremes walls;
    std::array<double, axis_count>
        acceleration;  ///< The most that the force and the open ends' pressures give.
  };

  /// Both arguments must outlive it.
  FlowEquations(const Case& setup, FlowSpace& space);

  const Case& setup() const { return setup_; }
  const Flow& flow() const { return flow_; }
  FlowSpace& space() const { return space_; }
  FlowWalls& walls() { return walls_; }
  Projector& projector() { return projector_; }

  /// Also fills the target's ghost cells.
  void take_stage(const Stage& stage, const Velocity& target);

  /// The same, if the target is not the start and is projected next. That takes less time with the task that
  /// this returns.
  Projector::Task take_stage_to_project(const Stage& stage, const Velocity& target);

  /// Gives the target the source's values, and on the walls those at a time. They must be different fields.
  void copy_with_walls(const Velocity& source, const FieldView& pressure, double time,
                       const Velocity& target);

  Drive drive_at(double time);

  /// The speed that rounding the forces may leave in a step of this length.
  double round_off(double time, double dt);

  /// For Projector::Task.
  double least_speed(double time, double dt) { return round_off(time, dt) / flow_.tolerance; }

  /// How much a velocity lacks of the mean that is held, along each axis. `speed` is a guess at its greatest
  /// value.
  std::array<double, axis_count> shortfall_of_mean(const Velocity& velocity, double speed);

 private:
  flow::Momentum momentum_of(const Stage& stage, const Velocity& target);

  const Case& setup_;
  const Flow& flow_;
  FlowSpace& space_;
  FlowWalls walls_;
  BodyForce force_;
  Projector projector_;
};

/// Between walls. It is infinite without any.
double narrowest_gap_of(const Grid& grid);

/// As FlowEquations::Drive::acceleration.
std::array<double, axis_count> acceleration_from(std::array<double, axis_count> force,
                                                 double pressure_difference, const Grid& grid);

}  // namespace halocline
