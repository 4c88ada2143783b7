#pragma once

#include "core/case.hpp"
#include "kernels/cpu/fields/host_field.hpp"

namespace halocline {

/// Makes a given flow go around bodies on the grid. No flow crosses a body's faces, and the gradient of a
/// potential takes what they would have passed around it. The flow through a wall changes only at outlets.
class FlowDiversion {
 public:
  /// The ghost cells that the potential needs, for the coefficients of any stored box.
  static constexpr Index ghost_width = 16;

  /// The potential is a void in bodies. Along a periodic axis it has ghost cells, or else spans the grid.
  FlowDiversion(const Case& setup, HostField potential, double least_outflow)
      : setup_(setup), potential_(std::move(potential)), least_outflow_(least_outflow) {}

  /// Whether a face on a wall may pass more or less than the given c v, which is positive along the axis.
  static bool is_outlet(const Physics& physics, int axis, int side, double flow, double least_outflow);

  /// Changes c v on the lower faces of some cells.
  void divert(int axis, HostField& flows) const;

 private:
  double potential_at(Index3 cell) const;

  const Case& setup_;
  HostField potential_;
  double least_outflow_;
};

}  // namespace halocline
