#include "core/decomposition.hpp"

#include <algorithm>

#include "core/grid.hpp"

namespace halocline {

namespace {

/// The ways to arrange the ranks with at most `room` blocks along each axis, by rising count along x.
std::vector<Index3> arrangements(const Index3& room, int ranks) {
  std::vector<Index3> found;
  for (Index across = 1; across <= std::min<Index>(ranks, room[0]); ++across) {
    if (ranks % across != 0) continue;
    const Index rest = ranks / across;
    for (Index up = 1; up <= std::min(rest, room[1]); ++up) {
      if (rest % up == 0 && rest / up <= room[2]) found.push_back({across, up, rest / up});
    }
  }
  return found;
}

}  // namespace

std::vector<Decomposition> Decomposition::all(const Index3& cells, int ranks, Index least_extent) {
  Index3 room{};
  for (int axis = 0; axis < axis_count; ++axis) room[axis] = std::max<Index>(cells[axis] / least_extent, 1);
  std::vector<Decomposition> found;
  for (const Index3& blocks : arrangements(room, ranks)) found.emplace_back(cells, blocks);
  std::ranges::stable_sort(found, {}, &Decomposition::halo_area);
  return found;
}

std::optional<Decomposition> Decomposition::best(const Index3& cells, int ranks, Index least_extent) {
  const std::vector<Decomposition> found = all(cells, ranks, least_extent);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Index3 Decomposition::squarest(const Index3& room, int ranks) {
  std::vector<Index3> found = arrangements(room, ranks);
  std::ranges::stable_sort(found, {}, [](const Index3& counts) { return counts[0] + counts[1] + counts[2]; });
  return found.at(0);
}

Decomposition Decomposition::with_owners(std::vector<int> owners) const {
  std::vector<int> block_of_rank(ranks());
  for (int block = 0; block < ranks(); ++block) block_of_rank.at(owners.at(block)) = block;
  Decomposition result(cells_, blocks_);
  result.ownership_ = std::make_shared<Ownership>(Ownership{std::move(owners), std::move(block_of_rank)});
  return result;
}

Index Decomposition::halo_area() const {
  const Box block = largest();
  Index area = 0;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (blocks_[axis] > 1) area += block.volume() / block.extent(axis);
  }
  return area;
}

Index3 Decomposition::position(int rank) const {
  const int block = ownership_ ? ownership_->block_of_rank[rank] : rank;
  return {block % blocks_[0], block / blocks_[0] % blocks_[1], block / (blocks_[0] * blocks_[1])};
}

int Decomposition::owner(const Index3& position) const {
  const auto block = static_cast<int>(global_index(position, blocks_));
  return ownership_ ? ownership_->rank_of_block[block] : block;
}

int Decomposition::neighbour(int rank, const Index3& offset) const {
  Index3 block = position(rank);
  for (int axis = 0; axis < axis_count; ++axis) block[axis] = wrap(block[axis] + offset[axis], blocks_[axis]);
  return owner(block);
}

Box Decomposition::block_at(const Index3& position) const {
  Box box;
  for (int axis = 0; axis < axis_count; ++axis) {
    const Index least = cells_[axis] / blocks_[axis];
    const Index larger_blocks = cells_[axis] % blocks_[axis];
    box.lower[axis] = position[axis] * least + std::min(position[axis], larger_blocks);
    box.upper[axis] = box.lower[axis] + least + (position[axis] < larger_blocks ? 1 : 0);
  }
  return box;
}

}  // namespace halocline
