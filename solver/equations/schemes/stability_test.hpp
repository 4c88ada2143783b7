#pragma once

#include "core/schedule.hpp"
#include "solver/equations/equation_system.hpp"

namespace halocline {

/// Tests the explicit step that a case gives, and throws a SharedError once that is unstable. It is
/// collective.
class StabilityTest {
 public:
  /// The test runs at each snapshot and history row, and at multiples of this many steps.
  static constexpr Index period = 512;

  explicit StabilityTest(EquationSystem& system) : system_(system) {}

  void reset() { unstable_since_.reset(); }
  void save(Attributes& saved) const;
  void restore(const Attributes& saved);

  /// Returns a warning if the step is unstable, but may not stay so.
  std::optional<std::string> test(const Survey& survey, const Clock& clock);

  /// For steps from the system's state.
  void test_pulses(const StepBatch& steps);

 private:
  std::string describe(double time, double limit) const;

  EquationSystem& system_;
  std::optional<Index> unstable_since_;  ///< The step since which each test has found it unstable.
};

}  // namespace halocline
