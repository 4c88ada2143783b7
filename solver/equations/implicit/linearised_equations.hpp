#pragma once

#include "solver/elliptic/elliptic_solver.hpp"
#include "solver/equations/field_arrays.hpp"
#include "solver/run/problem.hpp"

namespace halocline {

/// For each field, the part of its equation that the elliptic solver can take: conduction, and whatever draws
/// the field back at a wall or in its own cell, all as they were in some state. The host builds the solver's
/// levels, so they are kept for as long as they stay close to the true terms. Its operations are collective.
class LinearisedEquations {
 public:
  static constexpr int arrays_per_field = 3;

  /// See LinearTerms::of_mixture.
  enum Terms { with_reactions, of_mixtures };

  explicit LinearisedEquations(EquationSystem& system);

  /// The memory that the elliptic solvers take.
  static OptionalMemory memory(const Case& setup, const HaloLayout& layout, int rank);

  /// The state at which it was last built, which a restart needs. Before that it is the initial one.
  const State& origin() const { return origin_; }

  /// From the system's state. The solvers are built when they are first needed.
  void reset();

  void save(Attributes& saved) const;
  void restore(const Attributes& saved);

  /// A copy of the origin, by which later calls of `follow` can be undone.
  struct Bookmark {
    State origin;
    StageInputs inputs;
  };

  Bookmark bookmark();
  void return_to(const Bookmark& bookmark);

  /// Builds it anew if a term is off by more than a small factor in some cell, given this shift. Returns
  /// whether it has. The state must be finite. The stepper must look at another state again afterwards.
  bool follow(const State& state, const StageInputs& inputs, double shift);

  /// Replaces amounts for a unit of time by the change of the conserved quantities that would balance them,
  /// if each cell also lost `shift` times its amount. Returns the cycles, or nothing if a solve fails.
  std::optional<Index> respond(const FieldArrays& arrays, double shift, double error_reduction,
                               Terms terms = with_reactions);

  /// Replaces changes of the conserved quantities by `factor` times their amounts.
  void weigh(const FieldArrays& arrays, double factor);

  double seconds_waited_for_halos();

 private:
  void build();
  void build_solvers(Terms terms);
  void add_solver(int field, Terms terms);

  EquationSystem& system_;
  State origin_;
  StageInputs inputs_;  ///< At which it was built.
  bool is_built_ = false;
  ArraysOperand operand_;
  // For each cell, as it was built.
  FieldArrays capacities_;
  FieldArrays conductances_;
  FieldArrays sinks_;
  Kernel remember_;
  Kernel drift_;
  Kernel weigh_;
  Kernel to_conserved_;
  // For each kind of Terms and each field, once they are needed.
  std::array<std::vector<Kernel>, 2> terms_;  ///< It stores the one that its input selects.
  std::array<std::deque<EllipticSolver>, 2> solvers_;
  double seconds_waited_before_ = 0;
};

}  // namespace halocline
