#pragma once

#include "solver/elliptic/multigrid.hpp"
#include "solver/elliptic/stopping_rule.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Solves the equations of an EllipticOperator by conjugate gradients, with one multigrid cycle for each
/// iteration. It works in double precision, whatever the subdomain's is, and no result depends on the ranks
/// or the back end.
///
/// Cells that conductances join form a region. A region is closed if it has no sink, even after the shift.
/// Its solution is then known only up to a constant, and a load that does not sum to zero over it loses its
/// mean.
///
/// Its construction and its operations are collective.
class EllipticSolver {
 public:
  using Term = elliptic::Term;
  using Weight = elliptic::Weight;
  /// Writes the load into the owned cells of a field.
  using Load = std::function<void(const FieldView& target)>;

  /// Something to add to a few cells.
  class SparseField {
   private:
    friend EllipticSolver;
    DeviceArray<elliptic::SparseAddition::Entry> entries_;
  };

  /// How much of the cells' terms differs, for `bytes`.
  enum class Variety { separable, few_kinds_of_cell, all_cells_differ };

  /// The subdomain must outlive it. The solution and the shift start at zero.
  EllipticSolver(const Subdomain& subdomain, const EllipticOperator& equations, const HaloOptions& halos);

  /// Estimates of the device memory that it takes on a rank, and of the host memory while it is made. The
  /// widths may be an even sample of the grid's.
  static double bytes(const HaloLayout& layout, int rank, Variety variety, const elliptic::Widths& widths);
  static double host_bytes(const HaloLayout& layout, int rank, Variety variety,
                           const elliptic::Widths& widths);

  /// The start of a solve, and its result. A void must have no terms, and is left as it is.
  FieldView solution() const { return finest_.view_of(solution_.data()); }
  /// A field like the solution, which any solve overwrites.
  FieldView scratch() const { return finest_.view_of(residual_.data()); }

  void set_shift(double shift);
  double shift() const { return shift_; }
  /// A power of two, of the size of the greatest conductances.
  double unit() const { return multigrid_->unit(); }
  bool has_closed_regions() const { return shift_ == 0 && multigrid_->has_closed_regions(); }

  /// Takes at most `most_iterations` further iterations. Afterwards the residual sums to zero over each
  /// region.
  SolveProgress solve(const Load& load, const SolveAccuracy& accuracy, Index most_iterations,
                      SolveProgress so_far = {});

  /// Leaves the load less the left-hand side in the scratch field.
  void find_residual(const Load& load);

  /// Sets the owned cells of a field to the sum of up to four terms. A void in any term stays one.
  void assign(const FieldView& target, std::initializer_list<Term> terms) { sum(target, terms, true); }
  /// The same where a void counts as zero, as it must in a load.
  void assign_amounts(const FieldView& target, std::initializer_list<Term> terms) {
    sum(target, terms, false);
  }

  /// No cell may be listed twice, and all must be owned.
  SparseField make_sparse(const std::vector<std::pair<Index3, double>>& values) const;
  /// This and the next take the solution or the scratch field as their target.
  void add(const FieldView& target, const SparseField& values) const;

  /// Sums the scratch field over each closed region, and adds `factor` times that over the region's capacity
  /// to each of the region's cells.
  void add_closed_means(const FieldView& target, double factor);

  /// Replaces each value of a closed region by the region's sum over the sum of its magnitudes, and any other
  /// by zero. The field must be in double precision and without voids. Overwrites the solver's own fields.
  void find_uncancelled_shares(const FieldView& field);

  const HaloReport& halo_report() const { return workspace_.exchanges.report(); }
  double seconds_to_open_halos() const { return workspace_.exchanges.seconds_to_open(); }
  double seconds_waited_for_halos() { return workspace_.exchanges.seconds_waited(); }
  const elliptic::EllipticKernels& kernels() const { return *workspace_.kernels; }

 private:
  class Iterations;

  void sum(const FieldView& target, std::initializer_list<Term> terms, bool keeps_voids);
  void subtract_left_side(bool with_fluxes);
  void balance(const Load& load, elliptic::RegionRule rule);
  void choose_cycle(elliptic::CycleKind kind);

  /// Runs the operation that `make(exact form)` returns.
  template <class Make>
  void run(const Make& make) {
    std::visit([&](const auto& form) { workspace_.kernels->run(make(form)); }, form_);
  }

  const Subdomain& subdomain_;
  elliptic::Workspace workspace_;
  elliptic::GridLevel finest_;
  Cells owned_;
  BoxExchanges::Number ghost_exchange_;  ///< One layer of a field in double precision.
  DeviceArray<double> solution_;
  DeviceArray<double> residual_;
  DeviceArray<float> direction_;
  DeviceArray<double> scale_;  ///< One value, as in ExactResidual.
  std::unique_ptr<elliptic::Multigrid> multigrid_;
  elliptic::ExactForm form_;
  double shift_ = 0;
  std::optional<elliptic::CycleKind> cycle_kind_;  ///< Empty if the cycle must be made anew.
  elliptic::Cycle cycle_;
};

}  // namespace halocline
