#pragma once

#include "kernels/backend.hpp"
#include "problem/wall_patch.hpp"

namespace halocline {

/// Keeps the closures of the walls that a block reaches on its device. The host evaluates them, for a batch
/// of steps at a time if they change.
class WallTables {
 public:
  /// The time of a slot's closures, and the length of the step over which they are a line.
  struct Moment {
    double time = 0;
    double length = 0;
  };

  WallTables(Backend& backend, const Case& setup, const Medium& medium, const Box& owned, const Box& stored);

  const std::vector<WallPatch>& patches() const { return patches_; }
  const WallViews& views() const { return views_; }

  /// The most steps in a batch, which is the same on every rank.
  Index slots() const { return slots_; }

  /// Replaces the first `count` slots, once the back end has finished with them.
  void load(Index count, const std::function<Moment(Index slot)>& moment_of);
  void load(const Moment& moment);

 private:
  void upload(std::size_t number, Index count, const std::function<Moment(Index)>& moment_of);

  Backend& backend_;
  Precision precision_;
  Index slots_;
  std::vector<WallPatch> patches_;
  std::vector<Memory> tables_;
  WallViews views_{};
};

}  // namespace halocline
