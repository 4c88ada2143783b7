#include "core/halo_layout.hpp"

#include "core/grid.hpp"

namespace halocline {
namespace {

int direction_tag(const Index3& offset, Index sign) {
  return static_cast<int>(
      global_index({sign * offset[0] + 1, sign * offset[1] + 1, sign * offset[2] + 1}, {3, 3, 3}));
}

}  // namespace

HaloLayout::HaloLayout(const Decomposition& decomposition, bool loopback,
                       const std::array<bool, axis_count>& walled)
    : decomposition_(decomposition), walled_(walled) {
  for (int axis = 0; axis < axis_count; ++axis) {
    has_halo_[axis] =
        decomposition.blocks()[axis] > 1 || (loopback && !walled[axis] && decomposition.cells()[axis] > 1);
  }
}

Index3 HaloLayout::margin(Index depth) const {
  return {has_halo_[0] ? depth : 0, has_halo_[1] ? depth : 0, has_halo_[2] ? depth : 0};
}

Box HaloLayout::stored(int rank, int depth) const {
  const Box offsets = offsets_of_neighbours(rank);
  Box box = decomposition_.owned(rank);
  for (int axis = 0; axis < axis_count; ++axis) {
    const bool at_upper_wall = walled_[axis] && offsets.upper[axis] == 1;
    box.lower[axis] += offsets.lower[axis] * depth;
    box.upper[axis] += at_upper_wall ? 1 : (offsets.upper[axis] - 1) * depth;
  }
  return box;
}

/// With the offset zero in their midst.
Box HaloLayout::offsets_of_neighbours(int rank) const {
  const Index3 position = decomposition_.position(rank);
  Box offsets = Box::of_cell({}).grown(margin(1));
  for (int axis = 0; axis < axis_count; ++axis) {
    if (walled_[axis] && position[axis] == 0) offsets.lower[axis] = 0;
    if (walled_[axis] && position[axis] == decomposition_.blocks()[axis] - 1) offsets.upper[axis] = 1;
  }
  return offsets;
}

int HaloLayout::fitting_depth(int wanted) const {
  const Box smallest = decomposition_.owned(decomposition_.ranks() - 1);
  Index depth = wanted;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (has_halo_[axis]) depth = std::min(depth, smallest.extent(axis));
  }
  return static_cast<int>(depth);
}

Index HaloLayout::face_cells() const {
  const Box largest = decomposition_.owned(0);
  Index cells = 0;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (has_halo_[axis]) cells += 2 * largest.volume() / largest.extent(axis);
  }
  return cells;
}

std::vector<HaloLink> HaloLayout::links(int rank, int depth) const {
  std::vector<HaloLink> links;
  for (const Box& offset : cut_into_tiles(offsets_of_neighbours(rank), {1, 1, 1})) {
    if (offset.lower != Index3{}) links.push_back(link(rank, offset.lower, depth));
  }
  return links;
}

HaloLink HaloLayout::link(int rank, const Index3& offset, int depth) const {
  const Box owned = decomposition_.owned(rank);
  HaloLink link{.peer = decomposition_.neighbour(rank, offset),
                .send_tag = direction_tag(offset, 1),
                .receive_tag = direction_tag(offset, -1),
                .send = owned,
                .receive = owned};
  for (int axis = 0; axis < axis_count; ++axis) {
    if (offset[axis] == 0) continue;
    const Index face = offset[axis] < 0 ? owned.lower[axis] : owned.upper[axis];
    const auto slab_from = [&](const Box& box, Index sign) {
      return sign < 0 ? box.with_range(axis, face - depth, face) : box.with_range(axis, face, face + depth);
    };
    link.send = slab_from(link.send, -offset[axis]);
    link.receive = slab_from(link.receive, offset[axis]);
  }
  return link;
}

}  // namespace halocline
