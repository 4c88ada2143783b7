#pragma once

#include <functional>

#include "physics/materials/material_map.hpp"

namespace halocline {

/// Calls `visit(material, cell)` wherever two cells of a material touch diagonally, and neither cell beside
/// both is of that material. Nothing is conducted through such a joint. It looks at the squares of four cells
/// whose lowest is in `box`, and the map must hold them.
void visit_corner_joints(const MaterialMap& map, const Box& box, int dimensions,
                         const std::function<void(MaterialNumber, const Index3&)>& visit);

}  // namespace halocline
