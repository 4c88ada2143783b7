// In a scan of a few materials, all that is true of a cell follows from its neighbourhood: its material, and
// those of the cells beyond its faces. The set-up then evaluates one cell for all that have the same.
#pragma once

#include "physics/materials/material_shapes.hpp"

namespace halocline {

/// The cells whose coefficients follow from their neighbourhoods. It is empty in most cases.
Box cells_decided_by_neighbourhood(const Case& setup);

/// Numbers the neighbourhood of each cell of a small box within those, with x fastest.
std::vector<std::uint16_t> neighbourhoods_in(const MaterialShapes& shapes, const Box& box);

/// The least cell of each neighbourhood, in a box of any size within those.
std::vector<Index3> one_cell_of_each_neighbourhood(const MaterialShapes& shapes, const Box& box);

}  // namespace halocline
