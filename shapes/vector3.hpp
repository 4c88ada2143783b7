#pragma once

#include <array>

namespace halocline {

using Vector3 = std::array<double, 3>;

/// The smallest box that holds a shape.
struct Extent {
  Vector3 lower;
  Vector3 upper;
};

}  // namespace halocline
