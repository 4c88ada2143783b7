#pragma once

#include <functional>

#include "core/case.hpp"
#include "core/expression/bounds_evaluator.hpp"

namespace halocline {

/// Looks ahead at those data of a flow that depend on t, by interval arithmetic. It does not depend on the
/// ranks.
class ChangingData {
 public:
  /// Bounds on how much the data change within a period.
  struct Changes {
    std::array<double, axis_count> wall_velocity{};
    std::array<double, axis_count> force{};
    double pressure = 0;  ///< Over the density.
  };

  enum class Smoothness {
    straight,  ///< Close enough to a straight line for a step's three samples.
    curved,
    switching  ///< It jumps, or has a kink, at some instant.
  };

  explicit ChangingData(const Case& setup);

  bool empty() const { return data_.empty(); }

  /// What has no finite bound, as near a pole, is left out.
  Changes changes_in(const Range& period) const;

  /// That of the least smooth datum within a step. A bend counts if it is more than `share` of the datum's
  /// size up to `horizon`.
  Smoothness smoothness_in(const Range& step, double horizon, double share) const;

  /// Whether a datum that switches within a period goes beyond its values at both ends, by more than `share`
  /// of its size.
  bool has_pulse_in(const Range& period, double share) const;

  /// Whether a datum may change within a period by more than a share of its size.
  bool may_change(const Range& period, double share) const;

  /// Times up to `end` at which the walls are worth a look before the run.
  std::vector<double> times_to_check(double end) const;

 private:
  enum class Quantity { wall_velocity, force, pressure };

  struct Datum {
    Expression expression;
    Region region;
    Quantity quantity;
    int axis;
    std::vector<Datum> proxies{};  ///< They stand in for it while it has an edge that moves.
  };

  static ExpressionBounds bounds_of(const Datum& datum, const Range& period);
  static double size_of(const Datum& datum, const Range& period);
  static std::vector<Datum> proxies_of(const Datum& datum);
  void visit_without_moving_edges(const Range& period,
                                  const std::function<void(const Datum&, const Bounds&)>& visit) const;

  std::vector<Datum> data_;
  double density_;
};

}  // namespace halocline
