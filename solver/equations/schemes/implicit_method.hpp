#pragma once

#include "solver/equations/implicit/stage_solver.hpp"
#include "solver/equations/schemes/long_method.hpp"

namespace halocline {

/// As Sdirk2, with the reactions among the implicit terms.
class ImplicitMethod final : public LongMethod {
 public:
  static constexpr int arrays_per_field = 3 + StageSolver::arrays_per_field;

  explicit ImplicitMethod(EquationSystem& system);

  double longest_step(const Survey& survey, double carrying_rate) const override;
  Step take_step(const Period& period, const Survey& survey) override;
  std::vector<double> errors(const Period& period, const State& end, bool is_lasting) override;
  std::vector<double> changes_to(const State& end) override;
  State take_euler_step(const Period& period) override;
  LinearisedEquations* linearised() override { return &solver_.linearised(); }

 private:
  /// Adds a multiple of the flow's rates in a state to `known_`. Overwrites `rise_`.
  void add_flow(const State& state, StageInputs inputs, double factor);
  StageSolver::Result solve_stage(const Period& period, double offset, const State& guess);

  EquationSystem& system_;
  FieldAlgebra algebra_;
  StageSolver solver_;
  FieldArrays start_;
  FieldArrays known_;
  FieldArrays rise_;
};

}  // namespace halocline
