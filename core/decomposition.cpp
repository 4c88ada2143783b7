#include "core/decomposition.hpp"

#include "core/grid.hpp"

namespace halocline {

namespace {

/// Of the ways to arrange the ranks with at most `room` blocks along each axis, the one of least cost. Ties
/// go to the first found, which has the fewest blocks along x and so the longest rows.
template <class Cost>
std::optional<Index3> cheapest_arrangement(const Index3& room, int ranks, const Cost& cost) {
  std::optional<Index3> best;
  for (Index across = 1; across <= std::min<Index>(ranks, room[0]); ++across) {
    if (ranks % across != 0) continue;
    const Index rest = ranks / across;
    for (Index up = 1; up <= std::min(rest, room[1]); ++up) {
      if (rest % up != 0 || rest / up > room[2]) continue;
      const Index3 candidate{across, up, rest / up};
      if (!best || cost(candidate) < cost(*best)) best = candidate;
    }
  }
  return best;
}

Index halo_area(const Decomposition& decomposition) {
  const Box largest = decomposition.owned(0);
  Index area = 0;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (decomposition.blocks()[axis] > 1) area += largest.volume() / largest.extent(axis);
  }
  return area;
}

}  // namespace

std::optional<Decomposition> Decomposition::best(const Index3& cells, int ranks, Index least_extent) {
  Index3 room{};
  for (int axis = 0; axis < axis_count; ++axis) room[axis] = std::max<Index>(cells[axis] / least_extent, 1);
  const std::optional<Index3> blocks = cheapest_arrangement(room, ranks, [&](const Index3& counts) {
    return halo_area({cells, counts});
  });
  return blocks ? std::optional(Decomposition(cells, *blocks)) : std::nullopt;
}

Index3 Decomposition::squarest(const Index3& room, int ranks) {
  return cheapest_arrangement(room, ranks,
                              [](const Index3& counts) { return counts[0] + counts[1] + counts[2]; })
      .value();
}

Box Decomposition::owned(int rank) const {
  const Index3 block = position(rank);
  Box box;
  for (int axis = 0; axis < axis_count; ++axis) {
    const Index least = cells_[axis] / blocks_[axis];
    const Index larger_blocks = cells_[axis] % blocks_[axis];
    box.lower[axis] = block[axis] * least + std::min(block[axis], larger_blocks);
    box.upper[axis] = box.lower[axis] + least + (block[axis] < larger_blocks ? 1 : 0);
  }
  return box;
}

int Decomposition::neighbour(int rank, const Index3& offset) const {
  Index3 block = position(rank);
  for (int axis = 0; axis < axis_count; ++axis) block[axis] = wrap(block[axis] + offset[axis], blocks_[axis]);
  return static_cast<int>(global_index(block, blocks_));
}

Index3 Decomposition::position(int rank) const {
  return {rank % blocks_[0], rank / blocks_[0] % blocks_[1], rank / (blocks_[0] * blocks_[1])};
}

}  // namespace halocline
