#pragma once

#include "kernels/transport/wall_view.hpp"
#include "physics/wall_patch.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Keeps the closures of the walls that a block reaches on its device. Those that change in time have a slot
/// for each of several steps, which the host fills.
class WallTables {
 public:
  /// A step, or without a length an instant.
  struct TimeSpan {
    double middle = 0;
    double length = 0;
  };

  /// A wall that changes gets `slots` slots. All start with the closures of t = 0 in their first.
  WallTables(const Subdomain& subdomain, const Case& setup, const Medium& medium, const Box& stored,
             Index slots);

  const std::vector<WallPatch>& patches() const { return patches_; }
  const WallViews& views() const { return views_; }

  /// The most steps that one `load` can serve, which is the same on every rank.
  Index steps_per_load() const { return steps_per_load_; }

  /// Replaces the first `count` slots, once the back end has finished with them.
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
