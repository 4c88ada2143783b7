#pragma once

#include <optional>
#include <vector>

#include "kernels/transport/surface_terms.hpp"
#include "kernels/transport/wall_view.hpp"
#include "solver/transport/device_wall.hpp"
#include "solver/transport/walls.hpp"

namespace halocline {

/// The closures of the walls that a block touches, in device memory. A wall that changes in time has several
/// slots, each with the closures for one step. The host evaluates and uploads them, unless a DeviceWall can.
class WallTables {
 public:
  /// Collective. A wall that changes in time gets up to `most_slots` slots, and any other gets one. Slot 0
  /// starts with the closures at t = 0.
  WallTables(const Subdomain& subdomain, const Case& setup, Walls& walls, const Box& stored,
             Index most_slots);

  /// The memory that a rank takes for its walls, at most. It counts their part on the host too, which the CPU
  /// back end takes from the same memory. It leaves out the surfaces of voids, whose size is not known yet.
  static double bytes(const Case& setup, const HaloLayout& layout, int rank, const Box& stored,
                      Index most_slots);

  const WallViews& views() const { return views_; }

  /// Where the closures of one face of one of Walls::surfaces are. The line's conductance is left at zero.
  SurfaceLine line_of_surface(std::size_t surface, Index slot) const;

  /// The most steps that one `load` can serve, which is the same on every rank.
  Index steps_per_load() const { return steps_per_load_; }

  /// Collective. For each wall that changes in time, fills a slot for each of the steps. The copy comes after
  /// any queued kernels that still read the old ones. Invalid data are a SharedError, and leave the tables as
  /// they were.
  void load(const TimeSteps& steps);

  /// Collective. Whether, in the last load, a wall's conductance switched or changed much within a step.
  bool conductance_was_rough() const;

  /// Collective. The start of the first step in which a wall's switches could not be located, if there was
  /// one.
  std::optional<double> first_sampled_time() const;

 private:
  struct Table {
    Memory on_device;
    Memory staging;
    std::unique_ptr<DeviceWall> integrator{};  ///< Null for most walls.
  };

  /// Some steps of one wall, and where their closures go.
  struct Share {
    std::size_t number;
    TimeSteps steps;
    Index first_byte;
    std::optional<GaussRule> rule;  ///< Set if the device finds them.
  };

  std::vector<Share> shares_of(std::size_t number, const TimeSteps& steps) const;
  Table make_table(std::size_t number, Index slots);

  const Subdomain& subdomain_;
  Walls& walls_;
  bool conductance_changes_;
  Index steps_per_load_;
  std::vector<Table> tables_;  ///< For each patch.
  WallViews views_{};
  // On this rank.
  std::optional<double> first_sampled_time_;
  bool conductance_was_rough_ = false;
};

}  // namespace halocline
