#pragma once

#include "solver/flow/flow_space.hpp"

namespace halocline {

/// All that a step of a flow starts from. Its fields have their ghost cells filled.
struct FlowState {
  Velocity velocity;
  /// Over the density. A step takes it as a first guess, and so does the solve for the true pressure.
  FieldPool::Loan pressure;
  /// A guess too, at the force that holds the mean velocity.
  std::array<double, axis_count> driving_force{};
  /// The time over which the last step's corrections were spread to renew those guesses.
  double correction_time = 0;
  flow::Maxima maxima{};  ///< Of the velocity.

  static FlowState borrowed_from(FlowSpace& space) { return {space.borrow_velocity(), space.borrow_field()}; }

  double speed() const { return maxima[flow::Maxima::speed]; }

  void swap(FlowState& other) noexcept {
    velocity.swap(other.velocity);
    pressure.swap(other.pressure);
    std::swap(driving_force, other.driving_force);
    std::swap(correction_time, other.correction_time);
    std::swap(maxima, other.maxima);
  }
};

/// The times of one step. Its length is the difference between the other two, but for round-off.
struct StepTimes {
  double start = 0;
  double length = 0;
  double end = 0;

  double middle() const { return start + length / 2; }
  StepTimes first_half() const { return {start, length / 2, middle()}; }
  StepTimes second_half() const { return {middle(), length / 2, end}; }
};

}  // namespace halocline
