#pragma once

#include "kernels/transport/wall_view.hpp"
#include "physics/wall_patch.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// The closures of the walls that a block touches, in device memory. A wall that changes in time has several
/// slots, each with the closures for one step. The host evaluates and uploads them.
class WallTables {
 public:
  /// The time interval of a step, or an instant if `length` is zero.
  struct TimeSpan {
    double middle = 0;
    double length = 0;
  };

  /// A wall that changes in time gets `slots` slots, and any other gets one. Slot 0 starts
  /// with the closures at t = 0.
  WallTables(const Subdomain& subdomain, const Case& setup, const Medium& medium, const Box& stored,
             Index slots);

  const std::vector<WallPatch>& patches() const { return patches_; }
  const WallViews& views() const { return views_; }

  /// The most steps that one `load` can serve, which is the same on every rank.
  Index steps_per_load() const { return steps_per_load_; }

  /// For each wall that changes in time, fills the first `count` slots with the closures for `span_of(slot)`.
  /// The copy comes after any queued kernels that still read the old ones.
  void load(Index count, const std::function<TimeSpan(Index slot)>& span_of);
  void load(const TimeSpan& span);

 private:
  void upload(std::size_t number, Index count, const std::function<TimeSpan(Index)>& span_of);

  Backend& backend_;
  Precision precision_;
  Index steps_per_load_;
  std::vector<WallPatch> patches_;
  std::vector<Memory> tables_;
  WallViews views_{};
};

}  // namespace halocline
