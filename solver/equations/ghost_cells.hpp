#pragma once

#include "mpi/halo/exchange.hpp"
#include "solver/equations/equation_programs.hpp"
#include "solver/equations/state.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Fills the ghost cells of a state. A periodic axis with a single block has them too, so that no formula
/// needs to wrap its reads, and gets them from the block itself. Its operations are collective.
class GhostCells {
 public:
  GhostCells(const Subdomain& subdomain, const EquationPrograms& programs, int depth);

  /// For so many stages. Until `finish`, only those ghost cells are valid that come from the block itself.
  void begin(const State& state, int stages);
  void finish();

  /// The cells that so many stages can advance before that.
  Box interior(int stages) const;

  HaloReport halo_report() const { return exchange_ ? exchange_->report() : HaloReport{}; }
  double seconds_waited() { return exchange_ ? exchange_->seconds_waited() : 0; }

 private:
  void wrap() const;

  const Subdomain& subdomain_;
  const EquationPrograms& programs_;
  std::optional<HaloExchange> exchange_;  ///< Empty without halos, as in `check`, which has no MPI.
  std::vector<ExchangedField> fields_;    ///< Of the exchange that is under way.
};

}  // namespace halocline
