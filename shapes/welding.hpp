#pragma once

#include <vector>

#include "shapes/edges.hpp"
#include "shapes/mesh.hpp"

namespace halocline::shapes {

/// Replaces each end of a loose edge by an earlier one that is within `tolerance` on every axis, if there is
/// one. No vertex moves further than that, and no other vertex moves at all.
void weld_loose_ends(Mesh& mesh, const std::vector<LooseEdge>& loose, double tolerance);

}  // namespace halocline::shapes
