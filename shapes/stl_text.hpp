#pragma once

#include <istream>

#include "shapes/mesh.hpp"

namespace halocline::shapes {

/// Reads all the solids of an STL file in text into one mesh. A refusal gives the line.
Mesh read_text_stl(std::istream& stream);

}  // namespace halocline::shapes
