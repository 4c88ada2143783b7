#pragma once

#include "core/case.hpp"
#include "kernels/fields/field.hpp"
#include "solver/flow/flow_space.hpp"

namespace halocline {

/// The force for a unit of mass, on a rank's device. A component that depends on position is stored along the
/// axes on which it varies. If it depends on t too, the host evaluates it anew for each stage.
class BodyForce {
 public:
  struct AtInstant {
    std::array<flow::StridedValues, axis_count> fields{};
    std::array<double, axis_count> uniform{};   ///< It adds to those.
    std::array<double, axis_count> greatest{};  ///< The magnitude of their sum, over all ranks.
  };

  /// Collective. Both arguments must outlive it.
  BodyForce(const Case& setup, const FlowSpace& space);

  static double bytes(const Case& setup, const Box& stored);

  /// Collective. Valid until the next call. Throws a SharedError if the force is not finite.
  const AtInstant& at(double time);

 private:
  /// Returns the greatest magnitude in the block.
  double evaluate(int axis, double time);
  [[noreturn]] void refuse(const std::string& place, double time) const;

  const Case& setup_;
  const std::vector<Expression>& force_;
  Subdomain& subdomain_;
  std::vector<Field> fields_;
  AtInstant values_;
  std::optional<double> time_;
};

}  // namespace halocline
