#pragma once

#include "solver/fields/error_norms.hpp"
#include "solver/flow/flow_probes.hpp"
#include "solver/flow/flow_solver.hpp"

namespace halocline {

/// The names of a flow's columns in the history.
std::vector<std::string> flow_columns(const Case& setup);

/// Measures a flow. Its operations are collective.
class FlowMeter {
 public:
  /// Both must outlive it. `time_scale` is as for FlowSolver::find_forces.
  FlowMeter(const Case& setup, FlowSolver& solver, double time_scale);

  /// A value for each column. `dt` is the step for the Courant number.
  std::vector<double> measure(double time, double dt);

  /// Against the exact velocity. The root mean square is that of the error's length, and the maximum that of
  /// any component.
  ErrorNorms errors(double time);

 private:
  void add_squares(double time, std::vector<double>& values);
  ErrorNorms errors_of(const Velocity& velocity, double time);
  void add_probes(const FieldView& pressure, double time, std::vector<double>& values);

  const Case& setup_;
  const Flow& flow_;
  FlowSolver& solver_;
  double time_scale_;
  std::vector<FlowProbes> probes_;  ///< Of each component, and then of the pressure.
};

}  // namespace halocline
