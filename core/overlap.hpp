// The ways to advance a block while its halos travel.
#pragma once

#include <optional>
#include <vector>

#include "core/halo_layout.hpp"

namespace halocline {

/// Some boxes of a block that advance together, between two uses of the exchange.
struct Phase {
  std::vector<int> receives{};  ///< The parts of this round's exchange that it waits for first.
  std::vector<Box> regions{};
  std::optional<int> sends{};  ///< The part of the next round's exchange that it has then computed.
  bool is_rim = false;         ///< Whether it runs while nothing travels.
};

/// The order of one round's work, and the parts into which its exchange is divided.
struct Overlap {
  std::vector<std::vector<HaloLink>> parts;
  std::vector<Phase> phases;

  /// The interior advances while the halos travel, and then the rim. Without an interior, nothing overlaps.
  static Overlap of_interior(const Box& owned, const std::vector<HaloLink>& links, const Box& interior);

  /// Cuts the block into slabs along an axis. The two outermost slabs advance first, then the next two, and
  /// last the middle one. Each phase sends the halos beside its slabs as soon as it has computed them. It
  /// needs only those beside them and beside the next ones inwards, so the rest can still be travelling.
  ///
  /// Neighbours must choose the same axis and count of phases, which must be at least least_slab_phases.
  /// No slab may be thinner than the halo is deep.
  static Overlap of_slabs(const Box& owned, const std::vector<HaloLink>& links, int axis, int phases);

  /// With fewer, each phase would wait for all the halos.
  static constexpr int least_slab_phases = 3;

  /// The thickness of the thinnest slab, in a block of this extent.
  static Index thinnest_slab(Index extent, int phases);
};

}  // namespace halocline
