#pragma once

#include <vector>

#include "shapes/edges.hpp"
#include "shapes/mesh.hpp"

namespace halocline::shapes {

/// Fills each crack with triangles, and returns the edges that stay loose. A crack is a loop of loose edges
/// within `tolerance` of a straight line, as around a stray triangle without area, or where an edge runs
/// along two shorter ones.
std::vector<LooseEdge> seal_cracks(Mesh& mesh, std::vector<LooseEdge> loose, double tolerance);

}  // namespace halocline::shapes
