#pragma once

#include "physics/medium_statistics.hpp"
#include "solver/run/plan.hpp"
#include "solver/transport/conduction.hpp"
#include "solver/transport/stepper.hpp"
#include "solver/transport/wall_tables.hpp"
#include "solver/transport/warnings.hpp"

namespace halocline {

/// What a scheme advances, and what it works with.
struct SchemeParts {
  FieldPool::Loan& u;
  Range& range;  ///< The range of u and of the walls' values so far. A scheme that measures them widens it.
  const Subdomain& subdomain;
  FieldPool& pool;
  Stepper& stepper;
  Walls& walls;
  WallTables& wall_tables;
  const MediumStatistics& medium;
  Conduction* conduction;  ///< Null unless the scheme is implicit.
  /// SteadyTest::relaxation_time at t = 0. Empty unless the case has `time.until_steady`.
  std::optional<double> relaxation_time;
  double euler_rate;  ///< In a computed flow: one over the longest Euler step that creates no new extrema.
};

struct SchemeResult {
  StepsTaken taken;
  double next_dt = 0;
  /// Set if a step of the length that the case gives has left a gross error in an output. It is an estimate
  /// of that error, over the scale of the solution.
  std::optional<double> gross_error{};
};

/// Whether a step is beyond a limit. A step that equals the limit up to round-off is allowed.
inline bool exceeds(double dt, double limit) { return !(dt <= limit * (1 + 1e-12)); }

/// The share of a stability limit that an automatic step takes.
inline constexpr double share_of_step_limit = 0.9;

/// That share of Euler's limit, which is 1 / `rate`. Throws InputError if the rate is infinite.
double safe_euler_step(const Case& setup, double rate);

/// A way to advance the transport equation in time. It holds no state of a run, and the case must outlive it.
class TimeScheme {
 public:
  /// For the step limit that `halocline check` prints: the name of the scheme that it applies to, and the
  /// length of that scheme's stability interval on the negative real axis.
  struct Stability {
    std::string_view name = "Euler";
    double interval = euler_stability_interval;
  };

  explicit TimeScheme(const Case& setup) : setup_(setup) {}
  virtual ~TimeScheme() = default;

  virtual StagePattern pattern() const = 0;
  virtual Stability stability() const { return {}; }

  /// Whether it takes conduction with the elliptic solver.
  virtual bool is_implicit() const { return false; }

  /// Whether each step's length follows from the error of the one before.
  virtual bool controls_error() const { return false; }

  // Planning.

  /// The case's step, or the automatic one. Throws InputError.
  virtual double first_step(const MediumStatistics& medium) const;

  /// The advice that follows "use" in the error for a run that takes too many steps.
  virtual std::string_view remedy_for_many_steps() const { return Plan::usual_remedy; }

  /// The latest time that a run could reach.
  virtual double latest_time(const Plan& plan, const MediumStatistics& /*medium*/) const {
    return plan.forecast().end.time;
  }

  /// For Plan::describe_time.
  virtual std::string describe(const Plan& plan, const MediumStatistics& medium) const = 0;

  /// Warnings about the run. `initial` is empty if the initial field was too large to evaluate in full.
  virtual std::vector<std::string> warnings(const Plan& plan, const MediumStatistics& medium,
                                            const std::optional<FieldStatistics>& initial) const;

  /// For a field that, together with the walls' values, has this range.
  Warning warning_of_rounding(const Plan& plan, const MediumStatistics& medium, const Range& range) const;

  // Running.

  /// The most slots in the WallTables: for walls that change in time, how many steps' closures
  /// the host evaluates at once.
  virtual Index wall_slots() const = 0;

  /// The number of steps between tests that the field is finite, and between tests for a steady state. The
  /// latter depends on the current step number.
  virtual Index finite_test_period() const = 0;
  virtual Index steady_test_period(Index step) const = 0;

  /// An endless sequence of stages that cost what real ones do, for warming up and for timings.
  virtual StageAt trial_stages(double dt) const = 0;

  /// Collective. As Model::advance.
  virtual SchemeResult advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                               Index most_steps) const = 0;

 protected:
  const Case& setup() const { return setup_; }

  /// A step that creates no new extrema with Euler. It is infinite if no term of the equation
  /// limits it. Throws InputError.
  double safe_step(const MediumStatistics& medium) const;

  /// The time that a scheme advances between two roundings of the field, if that has this range.
  virtual double increment(const Plan& plan, const MediumStatistics& /*medium*/,
                           const Range& /*range*/) const {
    return plan.schedule().dt();
  }

  /// Throws InputError if the scheme cannot take the step that the case gives.
  virtual void check_given_step(double dt, const MediumStatistics& medium) const = 0;

  /// The steps in words, such as "200 steps of dt = 0.01 to t = 2".
  std::string describe_fixed_steps(const Plan& plan) const;
  std::string_view or_until_steady() const { return setup_.until_steady ? ", or until steady" : ""; }

 private:
  const Case& setup_;
};

/// The scheme that a case asks for.
std::unique_ptr<TimeScheme> make_scheme(const Case& setup);

}  // namespace halocline
