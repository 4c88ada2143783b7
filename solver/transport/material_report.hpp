// What the user is told of a case's materials on its grid.
#pragma once

#include "physics/medium_statistics.hpp"
#include "solver/run/model.hpp"

namespace halocline {

/// A line with the cells and the volume of each material, and one for the rest if there is any.
std::vector<Findings::Line> describe_materials(const Materials& materials);

/// For materials that claim no cell or whose cells touch only at corners, and for contacts between materials
/// that do not touch.
std::vector<std::string> material_warnings(const Materials& materials, const MediumStatistics& medium);

}  // namespace halocline
