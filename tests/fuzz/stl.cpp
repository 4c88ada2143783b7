// Any bytes are refused with an InputError, or give a surface whose crossings are even in number and rise.
// Few random files are closed, so the same bytes also make tetrahedra on a small lattice, which always are.
#include "shapes/stl.hpp"

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/errors.hpp"
#include "shapes/geometry.hpp"

namespace halocline {
namespace {

constexpr int lattice_steps = 4;

void check_line(const ClosedSurface& surface, int axis, const Vector3& point) {
  std::vector<SurfaceCrossing> found;
  surface.crossings(axis, point, found);
  if (found.size() % 2 != 0) std::abort();
  double previous = -shapes::unbounded;
  for (const auto& [position, normal] : found) {
    const bool is_sound = position > previous && position >= surface.extent().lower[axis] &&
                          position <= surface.extent().upper[axis] &&
                          std::abs(shapes::length(normal) - 1) < 1e-12;
    if (!is_sound) std::abort();
    previous = position;
  }
}

void check_stl(std::string_view bytes, double scale) {
  try {
    const ClosedSurface surface = parse_stl(bytes, scale);
    const auto [lower, upper] = surface.extent();
    for (int line = 0; line < axis_count * lattice_steps * lattice_steps; ++line) {
      const int axis = line % axis_count;
      Vector3 point{};
      int steps = line / axis_count;
      for (const int across : {(axis + 1) % axis_count, (axis + 2) % axis_count}) {
        point[across] =
            lower[across] + (upper[across] - lower[across]) * (steps % lattice_steps) / lattice_steps;
        steps /= lattice_steps;
      }
      check_line(surface, axis, point);
    }
  } catch (const InputError&) {
    return;
  }
}

/// Each byte is a vertex, and each four are a tetrahedron.
std::string tetrahedra_as_stl(std::string_view bytes) {
  constexpr std::size_t most_bytes = 32;
  constexpr int points = lattice_steps + 1;
  std::string text = "solid\n";
  for (bytes = bytes.substr(0, most_bytes); bytes.size() >= 4; bytes.remove_prefix(4)) {
    for (const auto& face : {std::array{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}}) {
      text += "facet outer loop\n";
      for (const int corner : face) {
        const int code = static_cast<unsigned char>(bytes[corner]);
        text += fmt::format("vertex {} {} {}\n", code % points, code / points % points,
                            code / points / points % points);
      }
      text += "endloop endfacet\n";
    }
  }
  return text + "endsolid\n";
}

}  // namespace
}  // namespace halocline

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  halocline::check_stl(bytes, 1);
  // A scale of 0.1 makes the lines miss edges by a rounding, where a scale of 1 makes them hit.
  halocline::check_stl(halocline::tetrahedra_as_stl(bytes), size % 2 == 0 ? 1 : 0.1);
  return 0;
}
