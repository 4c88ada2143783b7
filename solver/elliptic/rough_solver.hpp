#pragma once

#include "solver/elliptic/elliptic_solver.hpp"
#include "solver/elliptic/obstructed_cycle.hpp"

namespace halocline {

/// Solves the equations of an EllipticOperator to about one digit, in single precision. Its user computes the
/// next residual, and calls it again. No result depends on the ranks or the back end.
///
/// Separable equations take one multigrid cycle, and no reduction. So do those for which an ObstructedCycle
/// converges well. Others take a few iterations of an EllipticSolver. The equations have no sink but their
/// walls, and a cell's capacity must be its volume.
///
/// Its construction and its operations are collective.
class RoughSolver {
 public:
  /// If the equations fall short of being separable only by some closed faces, `if_open` may give them with
  /// all faces open.
  RoughSolver(const Subdomain& subdomain, const EllipticOperator& equations,
              const std::optional<SeparableTerms>& if_open, const HaloOptions& halos);

  /// An estimate of the device memory that it takes on a rank.
  static double bytes(const HaloLayout& layout, int rank, EllipticSolver::Variety variety,
                      const elliptic::Widths& widths);

  /// Its arrays `load`, for a unit of volume, and `result` are the solver's input and output.
  const elliptic::GridLevel& level() const { return finest_; }

  /// The solution is the result times this.
  double result_scale() const { return 1 / unit_; }

  /// The load must be written in the owned cells, then sent, and then received. Those of the level's interior
  /// may be written in between.
  void send_load() { workspace_.exchanges.send(finest_.load_exchange, load()); }
  void receive_load() { workspace_.exchanges.receive(finest_.load_exchange, load()); }

  /// Returns the number of cycles. The result is valid in one layer of ghost cells too, unless a caller skips
  /// the kernels or the exchanges for timing.
  Index solve(bool computes = true, bool exchanges = true);

  // Only equations that take iterations can have several closed regions. These two do nothing for others.

  /// Takes its mean out of each closed region of a field.
  void remove_closed_means(const FieldView& field);
  /// The greatest mean of the load over a closed region, which no solve can remove.
  double unbalanced_load();

  double seconds_waited_for_halos();

 private:
  FieldView load() const { return finest_.view_of(finest_.load.data()); }
  Index iterate(EllipticSolver& solver);

  const Subdomain& subdomain_;
  elliptic::Workspace workspace_;
  elliptic::GridLevel finest_;
  double unit_ = 1;
  std::unique_ptr<elliptic::Multigrid> multigrid_;
  std::optional<elliptic::ObstructedCycle> obstructed_;
  std::optional<elliptic::Cycle> cycle_;     ///< Of one of those two.
  std::optional<EllipticSolver> iterative_;  ///< Used if there is no such cycle.
  BoxExchanges::Number result_exchange_ = 0;
};

}  // namespace halocline
