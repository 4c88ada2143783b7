#pragma once

#include "kernels/fields/field.hpp"
#include "physics/conduction_terms.hpp"
#include "solver/elliptic/elliptic_solver.hpp"
#include "solver/transport/walls.hpp"

namespace halocline {

/// A case's conduction, decay, source and walls, on the elliptic solver. Its operations are collective.
class Conduction {
 public:
  using Term = EllipticSolver::Term;
  using Weight = EllipticSolver::Weight;

  /// It starts with the walls' closures at t = 0. All arguments must outlive it.
  Conduction(Subdomain& subdomain, const Medium& medium, const MediumStatistics& statistics, Walls& walls,
             ConductionForm form);

  /// Estimates of the device memory that it takes on a rank, and of the host memory while it is made.
  static double bytes(const Case& setup, const HaloLayout& layout, int rank, ConductionForm form);
  static double host_bytes(const Case& setup, const HaloLayout& layout, int rank, ConductionForm form);

  EllipticSolver& solver() { return solver_.value(); }
  const EllipticSolver& solver() const { return solver_.value(); }

  /// What the source adds to each cell's amount. It does not exist if there is no source.
  FieldView source() const { return source_ ? source_->view() : FieldView{}; }

  /// Takes the walls' closures for a step. If their weights have changed, the solver is made anew.
  void use_walls(const TimeSteps& step);

  /// The load of the source and the walls, and of one more term if that has a field. The walls' data are
  /// those `wall_offset` steps after the middle of their step.
  EllipticSolver::Load load(double wall_offset = 0, const Term& further = {});

  /// What each cell gains at an instant, as an amount, in double precision. `further_rates` adds to du/dt if
  /// it exists. Overwrites the solver's fields, and returns one of them.
  FieldView find_gains(const FieldView& u, double time, const FieldView& further_rates = {});

  /// Sets `rates` to du/dt at an instant, or adds that to them. Overwrites the solver's fields.
  void add_rates(const FieldView& u, double time, const FieldView& rates, bool adds);

  /// Whether a negative decay lets some field grow without limit. Overwrites the solver's fields.
  bool lets_a_field_grow();

  /// The time that the first solver took to build. It leaves out the opening of the halos' route, which
  /// counts as set-up for every scheme.
  double seconds_of_first_build() const { return seconds_of_first_build_; }
  double seconds_waited_for_halos() { return seconds_waited_before_ + solver().seconds_waited_for_halos(); }

 private:
  /// The faces of one cell follow each other, in an order that does not depend on the block.
  struct OwnFace {
    BoundaryFace face;
    std::size_t patch;
  };

  void build(const TimeSteps& step);
  bool growth_cancels_a_sink();
  bool has_positive_response();
  void list_faces();
  void fill_source();
  std::shared_ptr<const EllipticSolver::SparseField> wall_inflows(double wall_offset) const;

  Subdomain& subdomain_;
  const Medium& medium_;
  const MediumStatistics& statistics_;
  Walls& walls_;
  ConductionForm form_;
  std::vector<BoundaryPatch::Closures> closures_;  ///< Of each patch.
  std::vector<OwnFace> faces_;
  std::optional<Field> source_;
  std::optional<EllipticSolver> solver_;
  std::shared_ptr<const EllipticSolver::SparseField> constant_inflows_;  ///< Null if a wall changes.
  std::optional<bool> lets_a_field_grow_;
  double seconds_of_first_build_ = 0;
  double seconds_waited_before_ = 0;  ///< By the earlier solvers.
};

}  // namespace halocline
