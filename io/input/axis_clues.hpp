// Tells from its name and attributes which axis a dimension is.
#pragma once

#include <string>
#include <vector>

#include "io/input/stored_array.hpp"

namespace halocline {

/// The names of a dimension and of its coordinate, and the latter's attributes under the CF conventions.
struct AxisClues {
  std::vector<std::string> names;
  std::string axis{};
  std::string standard_name{};
  std::string units{};
  std::string positive{};
};

/// Sets the dimension's `axis`, `is_time` and `points_down`. Attributes count for more than names.
void identify_axis(const AxisClues& clues, Dimension& dimension);

/// Beside a "width", which is x, a "height" is a picture's y and no altitude.
void identify_picture_axes(std::vector<Dimension>& dimensions);

}  // namespace halocline
