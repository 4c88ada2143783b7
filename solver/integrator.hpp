#pragma once

#include "solver/block.hpp"
#include "solver/plan.hpp"

namespace halocline {

/// Advances a block in time by the case's scheme. Every operation is collective.
class Integrator {
 public:
  /// The block's field must hold the state that `course` has led to.
  Integrator(Block& block, const Plan& plan, const Course& course);

  const Course& course() const { return course_; }

  /// The steps that a full round takes, and at least one.
  int steps_per_round() const;

  /// Takes up to `most_steps` steps from an unfinished clock, stopping at the next output.
  Leg advance(const Clock& clock, Index most_steps);

  /// Loads the kernels, connects the ranks and raises the device's clocks. Leaves the field as it is.
  void warm_up();

  /// Adds the present field and walls to the course's range.
  void note_range(const Survey& survey, double time);

 private:
  void take_short_steps(const Leg& leg);
  void take_long_step(const Leg& leg);
  Leg take_controlled_step(const Clock& clock);
  double longest_controlled_step(double time) const;
  double error_of(const Leg& leg, const Range& range);
  double error_at_walls(const Leg& leg, const Range& range) const;
  Range with_walls(const Survey& survey, double time) const;
  void copy_block(const FieldView& from, const FieldView& to);

  Block& block_;
  const Plan& plan_;
  Course course_;
  double relaxation_time_;
  std::optional<Field> step_start_;  ///< For rkl2.
};

}  // namespace halocline
