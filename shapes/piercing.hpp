// Whether and where a line along an axis passes through one triangle.
#pragma once

#include <optional>

#include "shapes/geometry.hpp"

namespace halocline::shapes {

struct Piercing {
  double position;
  int turn;  ///< 1 if the corners are seen to run anticlockwise, and otherwise -1.
};

/// The line is moved by an infinitesimal up the first coordinate of `line`, and by a far smaller one up the
/// second. It thus meets no edge, and enters any closed surface as often as it leaves. Triangles give the
/// same position on an edge that they share, if they list its ends in the same order.
std::optional<Piercing> pierce(const Corners& corners, int axis, const Vector2& line);

}  // namespace halocline::shapes
