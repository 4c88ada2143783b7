#pragma once

#include "solver/equations/field_arrays.hpp"
#include "solver/equations/schemes/long_method.hpp"

namespace halocline {

/// As Rkl2, with as many stages as the states at both ends of the step need.
class Rkl2Method final : public LongMethod {
 public:
  static constexpr int arrays_per_field = 2;

  explicit Rkl2Method(EquationSystem& system);

  double longest_step(const Survey& survey, double carrying_rate) const override;
  Step take_step(const Period& period, const Survey& survey) override;
  std::vector<double> errors(const Period& period, const State& end, bool is_lasting) override;
  std::vector<double> changes_to(const State& end) override;
  State take_euler_step(const Period& period) override;

 private:
  EquationSystem& system_;
  FieldAlgebra algebra_;
  FieldArrays change_;
  FieldArrays start_;
  double margin_;  ///< On the spectral radius, which may grow within a step unless the equations are linear.
};

}  // namespace halocline
