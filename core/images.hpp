#pragma once

#include <vector>

#include "core/grid.hpp"

namespace halocline {

/// A part of a box that may lie outside the grid, and the box of the same shape inside the grid from
/// which it takes its values.
struct Image {
  Box part;
  Box original;
};

/// Parts that cover a box. Inside the grid, which includes the faces on walls, a part is its own original. A
/// cell outside stands for its periodic image or, beyond a wall, for the nearest cell inside.
std::vector<Image> images_of(const Grid& grid, const Box& box, const Stagger& stagger = {});

}  // namespace halocline
