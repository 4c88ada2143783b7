#pragma once

#include <cstdint>
#include <istream>
#include <string_view>

#include "shapes/mesh.hpp"

namespace halocline::shapes {

/// Whether a file of `size` bytes that begins with `start` has room for the triangles that it would announce
/// as a binary STL. Text never has, since four letters make an enormous count.
bool fits_binary_stl(std::string_view start, std::uint64_t size);

/// Reads a binary STL file of `size` bytes. A refusal gives the triangle.
Mesh read_binary_stl(std::istream& stream, std::uint64_t size);

}  // namespace halocline::shapes
