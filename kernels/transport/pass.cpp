#include "kernels/transport/pass.hpp"

namespace halocline {

bool Pass::has_walls() const {
  return std::ranges::any_of(terms.walls, [](const auto& sides) {
    return sides[lower_side].exists() || sides[upper_side].exists();
  });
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
    const auto& [lower_wall, upper_wall] = terms.walls[axis];
    const Index first = stored().lower[axis];
    if (lower_wall.exists())
      part.lower[axis] = std::max(part.lower[axis], first + lower_wall.inside + margin[axis]);
    if (upper_wall.exists())
      part.upper[axis] = std::min(part.upper[axis], first + upper_wall.inside + 1 - margin[axis]);
  }
  return part;
}

}  // namespace halocline
