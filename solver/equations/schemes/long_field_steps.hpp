#pragma once

#include "solver/equations/schemes/long_method.hpp"

namespace halocline {

/// Takes one long step at a time. With `dt: auto` it controls their error. A step that the case gives is
/// taken in pieces where the data switch, and in halves where the method fails.
class LongFieldSteps final : public FieldScheme {
 public:
  LongFieldSteps(EquationSystem& system, std::unique_ptr<LongMethod> method)
      : FieldScheme(system), method_(std::move(method)) {}

  void start(const Survey& survey) override;
  void save(Attributes& saved) const override;
  void restore(const Attributes& saved) override;
  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) override;
  void cover(const Period& period, double carrying_rate, bool is_judged) override;
  double next_dt() const override { return dt_; }
  LinearisedEquations* linearised() override { return method_->linearised(); }

 private:
  StepsTaken take_controlled_step(const Clock& from, const Schedule& schedule, double carrying_rate);
  Index take_given_step(const Period& step, double carrying_rate, bool is_judged);
  Index take_piece(const Period& piece, double carrying_rate, double shortest, bool is_judged);

  /// The greatest error of any field, over its scale. One that cannot be told from round-off counts as
  /// `least`.
  double relative_error(const Period& step, const LongMethod::Step& taken, bool is_lasting, double least);
  LongMethod::Step try_step(const Period& step);

  /// The step's error as its control counts it. It is infinite if the step has failed.
  double error_of(const Period& step, const LongMethod::Step& taken);
  void explain_failure(const Period& step);
  void keep(const Period& step, LongMethod::Step& taken);

  std::unique_ptr<LongMethod> method_;
  double dt_ = 0;
  double first_dt_ = 0;  ///< Safe for Euler at the start.
  double growth_ = 0;    ///< The logarithm of the factor by which the reactions may have amplified an error.
  Survey survey_;        ///< Of the system's state. Only the rates that limit a step are kept.
};

}  // namespace halocline
