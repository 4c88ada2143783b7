#include "solver/elliptic/stopping_rule.hpp"

#include <fmt/format.h>

#include "core/precision.hpp"
#include "core/text.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

void require_convergence(const SolveProgress& progress, std::string_view subject) {
  using enum SolveProgress::State;
  if (progress.state == converged) return;
  std::string cause = "its values overflowed or lost all their digits";
  if (progress.state == indefinite) cause = "its equations proved not to be positive definite";
  if (progress.state == unfinished)
    cause = fmt::format("its error is still {:.3g} times what the tolerance allows", progress.distance);
  throw SharedError(Error(fmt::format(
      "{} did not converge: after {}, {}; check the units, and make a void of what conducts next to nothing",
      subject, count_of(progress.iterations, "iteration"), cause)));
}

namespace elliptic {

void LeastEigenvalue::add_step(double length, double kept_share) {
  diagonal_.push_back(1 / length + kept_share / last_length_);
  squared_neighbours_.push_back(kept_share / (last_length_ * last_length_));
  last_length_ = length;
}

double LeastEigenvalue::value() const {
  constexpr double least = 1e-30;
  double bound = 1;
  while (bound > least && has_eigenvalue_below(bound)) bound *= 0.9;
  return bound;
}

/// The matrix less the bound has a negative eigenvalue if its elimination meets a pivot that is not positive.
bool LeastEigenvalue::has_eigenvalue_below(double bound) const {
  double pivot = 1;
  for (std::size_t row = 0; row < diagonal_.size() && pivot > 0; ++row)
    pivot = diagonal_[row] - bound - squared_neighbours_[row] / pivot;
  return pivot <= 0;
}

bool StoppingRule::is_met(const IterationState& state, SolveProgress& progress) {
  // Eigenvalues bound the error in the mean, and a single cell may be further off.
  constexpr double safety = 2;
  if (progress.first_residual == 0) progress.first_residual = state.residual;
  if (first_correction_ == 0) first_correction_ = state.correction;
  progress.residual = state.residual > 0 ? state.residual / progress.first_residual : 0;

  Range range = accuracy_.range;
  range.merge(state.solution);
  const double allowed = std::max(accuracy_.tolerance * range.scale(), accuracy_.allowed_error);
  const double error = safety * state.correction / std::min(assumed_eigenvalue_, progress.least_eigenvalue);
  progress.distance = error > 0 ? error / allowed : 0;

  const bool has_fallen = state.correction <= accuracy_.error_reduction * first_correction_ &&
                          progress.residual <= accuracy_.residual_reduction;
  const bool holds = is_down_to_round_off(state) || (error <= allowed && (has_fallen || was_met_));
  was_met_ = was_met_ || holds;
  if (state.is_fresh) last_fresh_correction_ = state.correction;
  return holds;
}

/// An updated residual goes on falling. A fresh one sees the rounding of the solution itself, which the
/// preconditioner's own rounding may magnify. It has come to that if a whole run of iterations did not lower
/// it. A field that fades for ever comes to underflow instead.
bool StoppingRule::is_down_to_round_off(const IterationState& state) const {
  const double epsilon = epsilon_of(Precision::float64);
  if (std::min(state.correction, state.residual) < std::numeric_limits<double>::min() / epsilon) return true;
  const double rounding = epsilon * state.solution.magnitude();
  if (!state.is_fresh) return state.correction <= rounding / 10;
  const bool is_stuck = was_met_ && state.correction > last_fresh_correction_ / 2;
  return state.correction <= (is_stuck ? 1e4 : 16) * rounding;
}

}  // namespace elliptic
}  // namespace halocline
