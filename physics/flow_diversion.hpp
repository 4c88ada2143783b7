#pragma once

#include "core/case.hpp"
#include "kernels/cpu/fields/host_field.hpp"

namespace halocline {

/// A flow below this share of the greatest is round-off.
inline constexpr double negligible_flow_share = 1e-9;

/// Makes a given flow go around bodies on the grid. No flow crosses a body's faces, and the gradient of a
/// potential takes what they would have passed around it. The flow through a wall changes only at outlets,
/// and at inlets that lead nowhere.
class FlowDiversion {
 public:
  /// The ghost cells that the potential needs, for the coefficients of any stored box.
  static constexpr Index ghost_width = 16;

  /// The potential is a void in bodies. Along a periodic axis it has ghost cells, or else spans the grid.
  /// `dead_ends` has the same cells, and is not zero in those whose walls pass nothing. It may be left out.
  FlowDiversion(const Case& setup, HostField potential, std::optional<HostField> dead_ends, double least_flow)
      : setup_(setup),
        potential_(std::move(potential)),
        dead_ends_(std::move(dead_ends)),
        least_flow_(least_flow) {}

  /// A c v below this is round-off, of the given flow or of the correction that cancels it.
  double least_flow() const { return least_flow_; }

  /// Whether a face on a wall may pass more or less than the given c v, which is positive along the axis.
  static bool is_outlet(const Physics& physics, int axis, int side, double flow, double least_outflow);

  /// Changes c v on the lower faces of some cells.
  void divert(int axis, HostField& flows) const;

 private:
  Index3 stored_image(Index3 cell) const;

  const Case& setup_;
  HostField potential_;
  std::optional<HostField> dead_ends_;
  double least_flow_;
};

}  // namespace halocline
