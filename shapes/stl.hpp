// STL files, in text or binary. Their stored normals are ignored.
#pragma once

#include <filesystem>
#include <string_view>

#include "shapes/closed_surface.hpp"

namespace halocline {

/// Puts each vertex at `scale * stored + offset`. Throws an InputError that names the file if that cannot be
/// opened, is malformed or bounds no solid, and an Error if a read fails.
ClosedSurface read_stl(const std::filesystem::path& file, double scale, const Vector3& offset);

/// The same for a file's contents.
ClosedSurface parse_stl(std::string_view bytes, double scale = 1, const Vector3& offset = {});

}  // namespace halocline
