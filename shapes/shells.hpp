// The division of a closed mesh into shells: parts that are each closed by themselves.
#pragma once

#include <vector>

#include "shapes/mesh.hpp"

namespace halocline::shapes {

struct Shell {
  std::vector<Number> triangles;  ///< Those that have an area. There is at least one.
  double size = 0;                ///< The sum of the sides of its extent.
  double volume = 0;              ///< Negative if it faces inward.
  bool is_compound = false;       ///< It has bodies that share faces, and these need not face the same way.
};

/// The largest come first, so a shell comes after all that enclose it.
std::vector<Shell> find_shells(const Mesh& mesh);

}  // namespace halocline::shapes
