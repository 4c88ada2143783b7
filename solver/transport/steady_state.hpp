#pragma once

#include "physics/medium_statistics.hpp"
#include "physics/wall_patch.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// The test behind `time.until_steady`. Its operations are collective.
class SteadyTest {
 public:
  /// `latest_time` is the latest that the run could reach.
  SteadyTest(const Subdomain& subdomain, const MediumStatistics& medium, const std::vector<WallPatch>& walls,
             double tolerance, double latest_time)
      : subdomain_(subdomain),
        medium_(medium),
        walls_(walls),
        tolerance_(tolerance),
        latest_time_(latest_time) {}

  /// A generous estimate of the time in which the slowest disturbance fades. It does so by conduction across
  /// the domain and out through the walls. Without conduction it is carried out by the flow. Decay may be
  /// quicker.
  double relaxation_time(double time) const;

  /// Whether the change still to come is below the tolerance times the scale of `range`, and the walls stay
  /// as they are until the end. `rates` are those of du/dt.
  bool passes(const FieldStatistics& rates, const Range& range, double time) const;

 private:
  double wall_conductance(double time) const;
  bool walls_will_change(const Range& range, double time, double allowed) const;

  const Subdomain& subdomain_;
  const MediumStatistics& medium_;
  const std::vector<WallPatch>& walls_;
  double tolerance_;
  double latest_time_;
};

}  // namespace halocline
