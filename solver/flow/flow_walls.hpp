#pragma once

#include <deque>

#include "physics/flow/flow_boundary.hpp"
#include "solver/flow/flow_space.hpp"

namespace halocline {

/// The walls of a flow on a rank's device. Its operations are collective, and throw a SharedError for invalid
/// data.
class FlowWalls {
 public:
  struct AtInstant {
    flow::WallTables tables;
    BoundaryExtremes extremes;
  };

  /// `bodies` is null if the case has none. All arguments must outlive it.
  FlowWalls(const Case& setup, const MaterialShapes* bodies, FlowSpace& space);

  /// The memory that a rank takes for them, on the device and on the host.
  static double bytes(const Case& setup, const HaloLayout& layout, int rank);

  const FlowBoundary& boundary() const { return boundary_; }

  /// The tables stay valid until three other times have been asked for.
  AtInstant at(double time);

  /// Tables with the rates at which the given velocities change, from differences over `span`. Beside a jump,
  /// they are those of the smooth side.
  flow::WallTables rates_at(double time, double span);

  /// The velocity into the domain, for the block's own cells along a patch.
  HostField inward_velocity(const FlowPatch& patch, const Velocity& velocity) const;

  /// The volume that enters through a wall in a unit of time.
  double volume_rate(const FlowWall& wall, const Velocity& velocity) const;

  /// The greatest, over a wall's open parts, of the lesser of the flows in and out over the greater. It is
  /// zero for a part whose flows are negligible beside `speed`.
  double backflow_share(const FlowWall& wall, const Velocity& velocity, double speed) const;

  /// Fluid that flows back in through an outlet keeps only half of its momentum, and so brings no energy
  /// (Braack and Mucha, 2014). That would be a loss of pressure at an inlet. So each open part has this guard
  /// in full only if more leaves through it than enters, and not at all if nothing leaves.
  void renew_backflow_guards(const Velocity& velocity);

  /// As in flow::Momentum.
  std::array<std::array<const float*, side_count>, axis_count> entering_shares() const;

 private:
  struct Slot {
    std::optional<double> time;
    std::vector<Memory> tables;  ///< Of each patch.
    AtInstant contents{};
  };

  /// The volumes in a unit of time.
  struct Flows {
    double entering;
    double leaving;
  };

  struct Guard {
    const FlowWall* wall;
    std::vector<float> shares;
    DeviceArray<float> on_device;
  };

  Slot make_slot() const;
  void upload(const BoundaryValues& values, Slot& slot) const;
  std::optional<BoundaryValues> values_if_valid(double time);
  /// Through one part, or through all.
  flow::WallFlows flows_through(const FlowWall& wall, std::optional<std::size_t> part,
                                const Velocity& velocity) const;
  Flows sum_of(const flow::WallFlows& flows) const;

  const Flow& flow_;
  FlowSpace& space_;
  Subdomain& subdomain_;
  FlowBoundary boundary_;
  std::deque<Slot> slots_;  ///< The most recently used is first.
  Slot rates_;
  std::vector<Guard> guards_;  ///< For the walls with an open part.
};

}  // namespace halocline
