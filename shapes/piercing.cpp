#include "shapes/piercing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "shapes/signed_area.hpp"

namespace halocline::shapes {
namespace {

using SeenCorners = std::array<Vector2, corner_count>;
using CornerValues = std::array<double, corner_count>;

int sign_of(double value) { return static_cast<int>(value > 0) - static_cast<int>(value < 0); }

/// The side of an edge on which the moved line passes, given the area that the edge spans with the line.
int side_of_edge(double area, const Vector2& from, const Vector2& to) {
  if (area != 0) return sign_of(area);
  return from[1] != to[1] ? sign_of(from[1] - to[1]) : sign_of(to[0] - from[0]);
}

bool spans(const SeenCorners& seen, const Vector2& line, int coordinate) {
  const double first = seen[0][coordinate];
  const double second = seen[1][coordinate];
  const double third = seen[2][coordinate];
  return std::min(first, std::min(second, third)) <= line[coordinate] &&
         line[coordinate] < std::max(first, std::max(second, third));
}

double height_on_edge(const SeenCorners& seen, const CornerValues& heights, int opposite_corner,
                      const Vector2& line) {
  const int from = opposite_corner == 0 ? 1 : 0;
  const int to = opposite_corner == 2 ? 1 : 2;
  if (line == seen[to]) return heights[to];
  const Vector2 run{seen[to][0] - seen[from][0], seen[to][1] - seen[from][1]};
  const int longer = std::abs(run[0]) >= std::abs(run[1]) ? 0 : 1;
  return heights[from] + (heights[to] - heights[from]) * (line[longer] - seen[from][longer]) / run[longer];
}

/// Interpolates differences of heights, so that a level triangle gives exactly its own height.
double height_at(const SeenCorners& seen, const CornerValues& heights, const CornerValues& weights,
                 const Vector2& line) {
  for (int corner = 0; corner < corner_count; ++corner)
    if (weights[corner] == 0) return height_on_edge(seen, heights, corner, line);
  const double rise = weights[1] * (heights[1] - heights[0]) + weights[2] * (heights[2] - heights[0]);
  return heights[0] + rise / (weights[0] + weights[1] + weights[2]);
}

}  // namespace

std::optional<Piercing> pierce(const Corners& corners, int axis, const Vector2& line) {
  const SeenCorners seen{seen_along(axis, corners[0]), seen_along(axis, corners[1]),
                         seen_along(axis, corners[2])};
  if (!spans(seen, line, 0) || !spans(seen, line, 1)) return {};

  CornerValues weights{};
  int turn = 0;
  for (int corner = 0; corner < corner_count; ++corner) {
    const Vector2& from = seen[next_corner(corner)];
    const Vector2& to = seen[next_corner(next_corner(corner))];
    weights[corner] = twice_signed_area(from, to, line);
    const int side = side_of_edge(weights[corner], from, to);
    if (side == 0 || side == -turn) return {};
    turn = side;
  }
  const CornerValues heights{corners[0][axis], corners[1][axis], corners[2][axis]};
  const auto [lowest, highest] = std::minmax({heights[0], heights[1], heights[2]});
  return Piercing{.position = std::clamp(height_at(seen, heights, weights, line), lowest, highest),
                  .turn = turn};
}

}  // namespace halocline::shapes
