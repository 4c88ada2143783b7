#include "physics/materials/corner_joints.hpp"

namespace halocline {
namespace {

/// Whether two opposite cells of a square are of one material, which neither of the other two has.
std::uint8_t is_joint(MaterialNumber one, MaterialNumber opposite, MaterialNumber third,
                      MaterialNumber fourth) {
  return static_cast<std::uint8_t>(one == opposite) & static_cast<std::uint8_t>(one != third) &
         static_cast<std::uint8_t>(one != fourth);
}

/// The squares whose lowest cells lie in one row. Joints are rare, so a search that vectorises comes first.
void visit_row(const MaterialNumber* own, const Index3& start, Index length, Index first_stride,
               Index second_stride, const std::function<void(MaterialNumber, const Index3&)>& visit) {
  const MaterialNumber* const next = own + first_stride;
  const MaterialNumber* const beside = own + second_stride;
  const MaterialNumber* const opposite = next + second_stride;
  const auto joins_own = [&](Index i) { return is_joint(own[i], opposite[i], next[i], beside[i]); };
  const auto joins_next = [&](Index i) { return is_joint(next[i], beside[i], own[i], opposite[i]); };
  std::uint8_t any = 0;
  for (Index i = 0; i < length; ++i) any |= joins_own(i) | joins_next(i);
  for (Index i = 0; i < length && any != 0; ++i) {
    if (joins_own(i) != 0) visit(own[i], shifted(start, 0, i));
    if (joins_next(i) != 0) visit(next[i], shifted(start, 0, i));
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
        visit_row(&map[start], start, box.extent(0), strides[first], strides[second], visit);
    }
  }
}

}  // namespace halocline
