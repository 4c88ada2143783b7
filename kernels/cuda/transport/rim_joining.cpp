#include "kernels/cuda/transport/rim_joining.hpp"

#include <optional>

#include "kernels/cuda/transport/alignment.hpp"

namespace halocline::cuda {
namespace {

/// Whether tiles may reach around the stored box along an axis. They would miss a wall on their way, and
/// their stores must stay aligned.
bool may_wrap(const Pass& pass, int axis) {
  const auto& walls = pass.terms.walls[axis];
  return !walls[lower_side].exists() && !walls[upper_side].exists() &&
         (axis != 0 || pass.stored().extent(0) % column_alignment == 0);
}

std::optional<JoinedRegions> join(const Pass& pass, const Box& lower, const Box& upper, const Index3& core) {
  for (const int axis : {0, 1}) {
    const bool are_opposite = lower.upper[axis] <= upper.lower[axis] &&
                              lower.with_range(axis, 0, 1) == upper.with_range(axis, 0, 1);
    const Index period = pass.stored().extent(axis);
    const Index gap = lower.lower[axis] + period - upper.upper[axis];
    const bool fit = gap >= least_joined_gap && upper.extent(axis) + gap + lower.extent(axis) <= core[axis];
    if (are_opposite && fit && may_wrap(pass, axis))
      return JoinedRegions{upper, lower, shifted({}, axis, period)};
  }
  return {};
}

}  // namespace

/// `subtract` lists the opposite sides of a rim one after the other.
std::vector<JoinedRegions> join_rims(const Pass& pass, const Index3& core) {
  std::vector<JoinedRegions> list;
  for (std::span rest = pass.regions; !rest.empty();) {
    const std::optional<JoinedRegions> both =
        rest.size() > 1 ? join(pass, rest[0], rest[1], core) : std::nullopt;
    list.push_back(both.value_or(JoinedRegions{rest[0]}));
    rest = rest.subspan(both ? 2 : 1);
  }
  return list;
}

Index3 rim_for_tiles(const Pass& pass, const Index3& core) {
  const Box& block = pass.regions.front();
  Index3 widths = core;
  for (const int axis : {0, 1}) {
    const Index below = block.lower[axis] - pass.stored().lower[axis];
    const Index above = pass.stored().upper[axis] - block.upper[axis];
    if (!may_wrap(pass, axis) || 2 * std::min(below, above) < least_joined_gap) continue;
    // A tile starts on an aligned column, which may lie before its region.
    const Index lost = axis == 0 ? (below + block.extent(0)) % column_alignment : 0;
    const Index width = (core[axis] - below - above - lost) / 2 / column_alignment * column_alignment;
    if (width >= Index{pass.depth()} * pass.terms.kind.radius()) widths[axis] = width;
  }
  return widths;
}

}  // namespace halocline::cuda
