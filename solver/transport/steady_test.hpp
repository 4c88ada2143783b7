#pragma once

#include "physics/medium_statistics.hpp"
#include "solver/fields/subdomain.hpp"
#include "solver/transport/remaining_change.hpp"

namespace halocline {

/// The test behind `time.until_steady`. Its operations are collective.
class SteadyTest {
 public:
  enum class Verdict {
    unsteady,
    steady,
    /// Unsteady, but the rates are down to the round-off of the stiffest cell. Explicit steps would take very
    /// long.
    stalled
  };

  /// How the run steps.
  struct Steps {
    bool are_implicit;
    std::optional<double> implicit_dt;  ///< The longest implicit step that can follow, if any can.
  };

  /// `latest_time` is the latest that the run could reach. Without `remaining`, no solve confirms the stop.
  SteadyTest(const Subdomain& subdomain, const Physics& physics, const MediumStatistics& medium, Walls& walls,
             std::optional<RemainingChange> remaining, double tolerance, double latest_time)
      : subdomain_(subdomain),
        physics_(physics),
        medium_(medium),
        walls_(walls),
        remaining_(std::move(remaining)),
        tolerance_(tolerance),
        latest_time_(latest_time) {}

  /// An estimate, on the long side, of the time in which the slowest disturbance fades. It is the time to
  /// conduct across the domain, through its contacts and out through the walls or, without conduction, the
  /// time for the flow to cross the domain. If every cell decays, it is at most one over the smallest decay
  /// rate.
  double relaxation_time(double time);

  /// The field is steady if its remaining change is below the tolerance times `range.scale()`, and no later
  /// change of the walls will move it by more than that. It is steady too once rounding stops the steps.
  /// `rates` is du/dt. The period runs from the present to a time that the run is known to be able to reach.
  /// The test looks ahead to that time, or to the constructor's `latest_time` if that is later.
  Verdict judge(const FieldView& rates, const Range& range, const Period& ahead, const Steps& steps);

  /// If rounding has stopped the steps short of the tolerance: the change still to come, over the scale.
  std::optional<double> shortfall() const { return shortfall_; }

  /// As Model::distance_from_steady. It is also empty while the field waits for a wall to change.
  std::optional<double> distance() const { return distance_; }

 private:
  double round_off_rate(const Range& range) const;
  double frozen_share(double time, std::optional<double> implicit_dt);
  double wall_conductance(double time);
  bool walls_will_change(const Range& range, const Period& ahead, double allowed) const;

  const Subdomain& subdomain_;
  const Physics& physics_;
  const MediumStatistics& medium_;
  Walls& walls_;
  std::optional<RemainingChange> remaining_;
  double tolerance_;
  double latest_time_;
  std::optional<double> distance_;
  std::optional<double> shortfall_;
  /// Kept if no wall changes, since it takes a pass over all their faces.
  std::optional<double> fixed_wall_conductance_;
};

}  // namespace halocline
