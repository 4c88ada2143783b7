#include "physics/materials/corner_joints.hpp"

namespace halocline {
namespace {

/// A square of four cells, by the steps from its lowest cell to two others.
struct Square {
  Index to_next;
  Index to_beside;

  /// Whether the cells at two steps from `own` are of one material, and no side from `own` joins them.
  std::uint8_t only_corners_join(const MaterialNumber* own, Index one, Index other) const {
    return static_cast<std::uint8_t>(own[one] == own[other]) &
           static_cast<std::uint8_t>(own[0] != own[to_next]) &
           static_cast<std::uint8_t>(own[0] != own[to_beside]);
  }
  std::uint8_t joins_own(const MaterialNumber* own) const {
    return only_corners_join(own, 0, to_next + to_beside);
  }
  std::uint8_t joins_next(const MaterialNumber* own) const {
    return only_corners_join(own, to_next, to_beside);
  }
};

/// Joints are rare, so a search without branches, which vectorises, comes first.
void visit_row(const MaterialNumber* row, const Index3& start, Index length, const Square square,
               const std::function<void(MaterialNumber, const Index3&)>& visit) {
  std::uint8_t any = 0;
  for (Index i = 0; i < length; ++i) any |= square.joins_own(row + i) | square.joins_next(row + i);
  for (Index i = 0; i < length && any != 0; ++i) {
    const MaterialNumber* const own = row + i;
    const MaterialNumber next = own[square.to_next];
    if (square.joins_own(own) != 0) visit(*own, shifted(start, 0, i));
    if (square.joins_next(own) != 0 && next != own[square.to_next + square.to_beside])
      visit(next, shifted(start, 0, i));
  }
}

}  // namespace

void visit_corner_joints(const MaterialMap& map, const Box& box, int dimensions,
                         const std::function<void(MaterialNumber, const Index3&)>& visit) {
  if (map.is_uniform()) return;
  const Index3 strides{1, map.box().extent(0), map.box().extent(0) * map.box().extent(1)};
  for (Index row = 0; row < box.rows(); ++row) {
    const Index3 start = box.row_start(row);
    for (int first = 1; first < dimensions; ++first) {
      for (int second = 0; second < first; ++second)
        visit_row(&map[start], start, box.extent(0), {strides[first], strides[second]}, visit);
    }
  }
}

}  // namespace halocline
