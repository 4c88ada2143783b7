#pragma once

#include "solver/transport/conduction.hpp"

namespace halocline {

/// Finds how far a field will still move, by solving for the change that would make its rates zero.
///
/// Without a flow that change is exact. A flow without divergence only hastens the fading of a disturbance,
/// so the change for ConductionForm::with_mixing is then on the safe side.
class RemainingChange {
 public:
  struct Rates {
    FieldView field;  ///< du/dt.
    double greatest;
    bool are_round_off;
    double time;
  };

  RemainingChange(const Subdomain& subdomain, const Medium& medium, const MediumStatistics& statistics,
                  Walls& walls, Conduction& conduction)
      : subdomain_(subdomain),
        medium_(medium),
        statistics_(statistics),
        walls_(walls),
        conduction_(conduction) {}

  /// Collective. The greatest change in any cell, to within a tenth of itself or of `allowed`. It is infinite
  /// if the field may never be steady. `latest_time` is the latest that the run could reach.
  double estimate(const Rates& rates, double latest_time, double allowed) const;

 private:
  double drift_of_closed_regions(const EllipticSolver::Load& load, const Rates& rates) const;
  bool flow_may_trap(double time) const;

  const Subdomain& subdomain_;
  const Medium& medium_;
  const MediumStatistics& statistics_;
  Walls& walls_;
  Conduction& conduction_;
};

}  // namespace halocline
