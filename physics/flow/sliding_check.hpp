#pragma once

#include "physics/materials/material_shapes.hpp"

namespace halocline {

/// Throws InputError if, beside a box of any size and at one of the times, a body's velocity is not finite or
/// clearly points through its surface.
void require_sliding_along_surfaces(const MaterialShapes& shapes, const Box& box,
                                    std::span<const double> times);

}  // namespace halocline
