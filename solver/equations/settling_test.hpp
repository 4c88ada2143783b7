#pragma once

#include "solver/equations/implicit/linearised_equations.hpp"

namespace halocline {

/// `time.until_steady` for an EquationSystem. Two estimates of the change still to come must both be small.
///
/// The first is the present rate times the time in which it has been seen to fade. The second is the response
/// of the linearised equations until the end of the run, which knows of slow changes that quick ones still
/// hide.
class SettlingTest {
 public:
  static constexpr int arrays_per_field = 1 + LinearisedEquations::arrays_per_field;

  /// Without `may_solve` it makes only the first estimate. `shared` is that of an implicit scheme, or else
  /// null.
  SettlingTest(EquationSystem& system, LinearisedEquations* shared, bool may_solve);

  void reset();
  void save(Attributes& saved) const;
  void restore(const Attributes& saved);

  /// Collective. A second call for the same time gives the same answer.
  bool is_steady(double time, double latest_time);

  /// As Model::distance_from_steady.
  std::optional<double> distance() const { return distance_; }

 private:
  /// What a test has found.
  struct Reading {
    double rate = 0;
    double time = 0;
  };

  /// The greatest of any field, over its scale.
  double relative(const std::vector<double>& sizes) const;
  static bool is_round_off(const Survey& survey);
  double response(double time, double latest_time);

  EquationSystem& system_;
  std::optional<FieldAlgebra> algebra_;
  std::optional<LinearisedEquations> own_;
  LinearisedEquations* linearised_;
  FieldArrays rates_;
  Reading last_;
  Reading before_last_;
  bool was_steady_ = false;
  std::optional<double> distance_;
};

}  // namespace halocline
