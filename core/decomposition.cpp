#include "core/decomposition.hpp"

#include "core/grid.hpp"

namespace halocline {

std::optional<Decomposition> Decomposition::best(const Index3& cells, int ranks) {
  std::optional<Decomposition> best;
  // Ties go to the first found, which has the longest rows.
  for (Index across = 1; across <= std::min<Index>(ranks, cells[0]); ++across) {
    if (ranks % across != 0) continue;
    const Index rest = ranks / across;
    for (Index up = 1; up <= std::min(rest, cells[1]); ++up) {
      if (rest % up != 0 || rest / up > cells[2]) continue;
      const Decomposition candidate(cells, {across, up, rest / up});
      if (!best || candidate.halo_area() < best->halo_area()) best = candidate;
    }
  }
  return best;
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

Index Decomposition::halo_area() const {
  const Box largest = owned(0);
  Index area = 0;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (blocks_[axis] > 1) area += largest.volume() / largest.extent(axis);
  }
  return area;
}

}  // namespace halocline
