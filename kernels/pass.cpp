#include "kernels/pass.hpp"

namespace halocline {

bool Pass::has_walls() const {
  return std::ranges::any_of(terms.walls,
                             [](const auto& sides) { return sides[0].exists() || sides[1].exists(); });
}

Box Pass::reach(const Box& region, int stages_to_come) const {
  Index3 margin{};
  for (int axis = 0; axis < axis_count; ++axis) {
    const bool wraps = region.extent(axis) == stored().extent(axis);
    margin[axis] = wraps ? 0 : stages_to_come * terms.kind.radius();
  }
  return away_from_walls(region.grown(margin), {});
}

Box Pass::away_from_walls(const Box& region, const Index3& margin) const {
  Box part = region;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (terms.walls[axis][0].exists())
      part.lower[axis] = std::max(part.lower[axis], stored().lower[axis] + margin[axis]);
    if (terms.walls[axis][1].exists())
      part.upper[axis] = std::min(part.upper[axis], stored().upper[axis] - 1 - margin[axis]);
  }
  return part;
}

}  // namespace halocline
