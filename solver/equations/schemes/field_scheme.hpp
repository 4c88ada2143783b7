#pragma once

#include "solver/equations/equation_system.hpp"
#include "solver/run/model.hpp"
#include "solver/transport/warnings.hpp"

namespace halocline {

class LinearisedEquations;

/// A way to advance an EquationSystem, with what it keeps from step to step. Its operations are collective.
/// One that throws a SharedError leaves the system's state as it was.
class FieldScheme {
 public:
  explicit FieldScheme(EquationSystem& system) : system_(system) {}
  virtual ~FieldScheme() = default;

  /// With the survey of the state at step 0. Throws a SharedError if the case's step is unstable.
  virtual void start(const Survey& survey) = 0;

  virtual void save(Attributes& saved) const = 0;
  virtual void restore(const Attributes& saved) = 0;

  /// As Model::advance, but with a step of its own unless the case gives one.
  virtual StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) = 0;

  /// Within a step of a computed flow, whose advection_rate is at most `carrying_rate`. With `is_judged`, a
  /// gross error of a long step is noted.
  virtual void cover(const Period& /*period*/, double /*carrying_rate*/, bool /*is_judged*/) {
    throw std::logic_error("this scheme takes no flow");
  }

  virtual double next_dt() const = 0;

  /// Null unless the scheme is implicit.
  virtual LinearisedEquations* linearised() { return nullptr; }

  /// As Model::blow_up.
  const std::optional<std::string>& blow_up() const { return blow_up_; }

  /// About the latest output that a step of the case's length has spoiled.
  const Warning& warning() const { return warning_; }
  void warn(Warning warning) { warning_ = std::move(warning); }

 protected:
  EquationSystem& system() const { return system_; }
  const Case& setup() const { return system_.setup(); }

  /// A step must stay far above the round-off of the time that it is added to.
  static double shortest_step(double time, double usual) { return std::max(1e-13 * time, 1e-9 * usual); }

  /// The greatest rate at which anything happens in a state, or in the run as a whole.
  double quickest_rate(const Survey& survey) const;

  /// The shortest step that ReactionFeatures may ask for. Without this floor, a field might never leave its
  /// first value.
  double shortest_for_features(const Survey& survey) const;

  /// The length of a step where nothing limits it. Throws a SharedError if the case has no end in time.
  double step_without_limit() const;

  /// For a step from the system's state that fails however short it is. It throws the fault in the data of
  /// that state or of `trial`, which may be null. If they have none, the solution has blown up.
  void give_up(const Period& step, const State* trial);

 private:
  EquationSystem& system_;
  std::optional<std::string> blow_up_;
  Warning warning_;
};

std::unique_ptr<FieldScheme> make_field_scheme(EquationSystem& system);

/// Step n of a batch.
inline Period period_of(const StepBatch& batch, Index step = 0) {
  const auto time_at = [&](Index steps) {
    return batch.anchor_time + static_cast<double>(batch.steps_since_anchor + steps) * batch.dt;
  };
  return {time_at(step), time_at(step + 1), batch.dt};
}

}  // namespace halocline
