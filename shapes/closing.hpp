#pragma once

#include "shapes/mesh.hpp"

namespace halocline::shapes {

/// The distance within which a file's points may differ by rounding alone.
double rounding_tolerance(const Extent& extent);

/// Mends what rounding has left open, and refuses a surface that is then not closed or that does not face one
/// way. A mesh that is closed already stays as it is.
void close_mesh(Mesh& mesh, double tolerance);

}  // namespace halocline::shapes
