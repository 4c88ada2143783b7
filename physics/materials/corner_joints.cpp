#include "physics/materials/corner_joints.hpp"

namespace halocline {
namespace {

/// The squares that span two axes, and whose lowest cells lie in one row.
void visit_row(const MaterialMap& map, const Index3& start, Index length, int first, int second,
               const std::function<void(MaterialNumber, const Index3&)>& visit) {
  const MaterialNumber* const own = &map[start];
  const MaterialNumber* const next = &map[shifted(start, first, 1)];
  const MaterialNumber* const beside = &map[shifted(start, second, 1)];
  const MaterialNumber* const opposite = &map[shifted(shifted(start, first, 1), second, 1)];
  // Joints are rare, and a search without branches vectorises.
  const auto joins = [&](Index i, const MaterialNumber* one, const MaterialNumber* other) -> std::uint8_t {
    return static_cast<std::uint8_t>(one[i] == other[i]) & static_cast<std::uint8_t>(own[i] != next[i]) &
           static_cast<std::uint8_t>(own[i] != beside[i]);
  };
  std::uint8_t any = 0;
  for (Index i = 0; i < length; ++i) any |= joins(i, own, opposite) | joins(i, next, beside);
  for (Index i = 0; i < length && any != 0; ++i) {
    if (joins(i, own, opposite) != 0) visit(own[i], shifted(start, 0, i));
    if (joins(i, next, beside) != 0 && next[i] != opposite[i]) visit(next[i], shifted(start, 0, i));
  }
}

}  // namespace

void visit_corner_joints(const MaterialMap& map, const Box& box, int dimensions,
                         const std::function<void(MaterialNumber, const Index3&)>& visit) {
  if (map.is_uniform()) return;
  for (int first = 1; first < dimensions; ++first) {
    for (int second = 0; second < first; ++second) {
      for (Index row = 0; row < box.rows(); ++row)
        visit_row(map, box.row_start(row), box.extent(0), first, second, visit);
    }
  }
}

}  // namespace halocline
