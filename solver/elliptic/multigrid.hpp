#pragma once

#include "solver/elliptic/elliptic_operator.hpp"
#include "solver/elliptic/grid_level.hpp"

namespace halocline::elliptic {

using ExactForm = std::variant<ExactSeparable, ExactTabled>;

/// A V-cycle is always positive definite. A W-cycle visits some levels twice, and needs fewer iterations.
enum class CycleKind { v_cycle, w_cycle };

/// The residual in double precision, of which the finest level's load is a multiple, rounded.
struct ExactResidual {
  FieldView field;
  const double* scale;                  ///< That multiple, on the device.
  BoxExchanges::Number ghost_exchange;  ///< Of one layer of the field.
};

/// Adds to each cell of a field a multiple of its region's value.
struct RegionUpdate {
  RegionRule rule;
  double* target;
  double factor = 1;
  bool times_capacity = false;
};

/// An operator on a rank's device, with its coarser levels. It is the preconditioner, and it knows the
/// operator's connected regions. Its constructors and operations are collective.
class Multigrid {
 public:
  /// `finest` and the residual's memory must outlive the result.
  static std::unique_ptr<Multigrid> of(Workspace& workspace, const GridLevel& finest,
                                       const ExactResidual& residual, const SeparableTerms& terms);
  static std::unique_ptr<Multigrid> of(Workspace& workspace, const GridLevel& finest,
                                       const ExactResidual& residual, const TermsOfCells& terms);
  /// The same for use by itself. It has no exact residual and takes no shift, and the terms must have no sink
  /// but their walls. Its coarsest level is a DirectSolve.
  static std::unique_ptr<Multigrid> for_cycles_alone(Workspace& workspace, const GridLevel& finest,
                                                     const SeparableTerms& terms);
  virtual ~Multigrid() = default;

  virtual ExactForm exact_form() const = 0;

  /// The preconditioner's conductances are the true ones over this.
  virtual double unit() const = 0;

  /// What the least eigenvalue of the preconditioned operator is taken to be, until a lesser one is seen.
  virtual double assumed_least_eigenvalue() const = 0;

  /// Whether some region has no sink, before the shift.
  virtual bool has_closed_regions() const = 0;

  /// False only if no region's sink is weak, as RegionTerms::is_weak says.
  virtual bool may_have_weak_regions() const = 0;

  /// It must be called before all that follows, and makes earlier cycles invalid.
  virtual void set_shift(double shift) = 0;

  /// The cycle turns the finest level's load, with its ghost cells, into a correction in that level's result.
  /// The correction is valid in one layer of ghost cells.
  virtual Cycle make_cycle(CycleKind kind) = 0;

  /// The regions' values follow from the sums of the exact residual, which may be the target.
  virtual void update_regions(const RegionUpdate& update) = 0;
};

/// A power of two, so that dividing by it rounds nothing.
inline double unit_for(double greatest_diagonal) {
  return greatest_diagonal > 0 ? std::ldexp(1.0, std::ilogb(greatest_diagonal)) : 1;
}

}  // namespace halocline::elliptic
