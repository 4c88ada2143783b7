#include "core/overlap.hpp"

#include "core/tiling.hpp"

namespace halocline {
namespace {

/// The cells from either end of a block to the slabs of a phase. The first phase takes half as many cells as
/// each other one, since it also sends the faces at both ends.
Index cells_outside(Index extent, int phases, int phase) {
  return phase == 0 ? 0 : extent * (2 * phase - 1) / (4 * phases - 2);
}

std::vector<Box> slabs_of(const Box& owned, int axis, int phases, int phase) {
  const Index outer = cells_outside(owned.extent(axis), phases, phase);
  const Index lower = owned.lower[axis];
  const Index upper = owned.upper[axis];
  if (phase == phases - 1) return {owned.with_range(axis, lower + outer, upper - outer)};
  const Index inner = cells_outside(owned.extent(axis), phases, phase + 1);
  return {owned.with_range(axis, lower + outer, lower + inner),
          owned.with_range(axis, upper - inner, upper - outer)};
}

/// The piece of a link that lies beside a slab. The link must not lead along the axis.
HaloLink piece_beside(const Box& slab, int axis, HaloLink link) {
  if (slab.upper[axis] < link.send.upper[axis]) link.ends_at_wall[axis] = false;
  link.send = link.send.with_range(axis, slab.lower[axis], slab.upper[axis]);
  link.receive = link.receive.with_range(axis, slab.lower[axis], slab.upper[axis]);
  return link;
}

}  // namespace

Overlap Overlap::of_interior(const Box& owned, const std::vector<HaloLink>& links, const Box& interior) {
  Overlap overlap{.parts = {links}, .phases = {}};
  if (!interior.empty()) overlap.phases.push_back({.regions = {interior}});
  overlap.phases.push_back(
      {.receives = {0}, .regions = subtract(owned, interior), .sends = 0, .is_rim = true});
  return overlap;
}

Overlap Overlap::of_slabs(const Box& owned, const std::vector<HaloLink>& links, int axis, int phases) {
  Overlap overlap;
  for (int number = 0; number < phases; ++number) {
    Phase& phase =
        overlap.phases.emplace_back(Phase{.regions = slabs_of(owned, axis, phases, number), .sends = number});
    if (number == 0) phase.receives.push_back(0);
    if (number + 1 < phases) phase.receives.push_back(number + 1);
    std::vector<HaloLink>& part = overlap.parts.emplace_back();
    for (const HaloLink& link : links) {
      if (link.offset[axis] == 0) {
        for (const Box& slab : phase.regions) part.push_back(piece_beside(slab, axis, link));
      } else if (number == 0) {
        part.push_back(link);
      }
    }
  }
  return overlap;
}

Index Overlap::thinnest_slab(Index extent, int phases) { return cells_outside(extent, phases, 1); }

}  // namespace halocline
