#pragma once

#include "physics/flow/sliding_surfaces.hpp"
#include "solver/flow/flow_space.hpp"

namespace halocline {

/// The bodies of a flow on a rank's device. Its operations are collective, and throw a SharedError for
/// invalid data.
class FlowBodies {
 public:
  /// It calls FlowSpace::note_bodies. Both arguments must outlive it.
  FlowBodies(const MaterialShapes& shapes, FlowSpace& space);

  /// An estimate of the device memory that a rank takes for them.
  static double bytes(const Case& setup, const Box& stored);

  /// The tables are valid for the kernels that are queued before the next call of either.
  flow::SurfaceTables at(double time);
  /// In these, closed faces have the rates at which their velocities change, as in FlowWalls::rates_at.
  flow::SurfaceTables rates_at(double time, double span);

  BoundaryExtremes extremes_at(double time) {
    return sliding_ ? sliding_->at(time).extremes : BoundaryExtremes{};
  }

  /// The block's cells that may pass a force to a body.
  const Box& reach_of(MaterialNumber body) const { return reaches_[body]; }

 private:
  class HostTables;

  flow::SurfaceTables tables() const;
  void upload(std::span<const double> values, const Memory& target) const;

  const Subdomain& subdomain_;
  DeviceArray<flow::Blockage> blockages_;
  DeviceArray<std::uint32_t> entries_;
  DeviceArray<flow::SurfaceBodies> cells_;
  Memory drags_{nullptr, [](std::byte* /*address*/) {}};
  std::optional<Memory> pulls_;
  std::optional<SlidingSurfaces> sliding_;
  std::optional<double> time_of_pulls_;  ///< Empty if they hold rates.
  std::vector<Box> reaches_;
};

}  // namespace halocline
