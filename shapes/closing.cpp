#include "shapes/closing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "shapes/cracks.hpp"
#include "shapes/edges.hpp"
#include "shapes/welding.hpp"

namespace halocline::shapes {
namespace {

std::string describe_ends(const Mesh& mesh, const LooseEdge& edge) {
  return fmt::format("from {} to {}", format_point(mesh.vertices[edge.from]),
                     format_point(mesh.vertices[edge.to]));
}

[[noreturn]] void refuse_loose_edges(const Mesh& mesh, std::vector<LooseEdge> loose) {
  // Turning a triangle over changes an edge's excess by two, so only an odd excess shows a gap.
  const auto is_open = [](const LooseEdge& edge) { return edge.excess % 2 != 0; };
  const bool has_gaps = std::any_of(loose.begin(), loose.end(), is_open);
  if (has_gaps) std::erase_if(loose, [&](const LooseEdge& edge) { return !is_open(edge); });
  const LooseEdge& first = *std::min_element(
      loose.begin(), loose.end(),
      [](const LooseEdge& a, const LooseEdge& b) { return a.first_triangle < b.first_triangle; });
  if (has_gaps) {
    throw InputError(fmt::format(
        "the surface is not closed: it has {}, such as that of triangle {} {}; fill its holes and remove "
        "stray "
        "or repeated triangles with a mesh repair tool, or export it again as a solid",
        count_of(std::ssize(loose), "open edge"), first.first_triangle + 1, describe_ends(mesh, first)));
  }
  throw InputError(fmt::format(
      "neighbouring triangles face opposite ways at {}, such as triangles {} and {} at the edge {}; orient "
      "all faces outward with a mesh repair tool, or export it again as a solid",
      count_of(std::ssize(loose), "edge"), first.first_triangle + 1, first.last_triangle + 1,
      describe_ends(mesh, first)));
}

}  // namespace

double rounding_tolerance(const Extent& extent) {
  // Enough for the last of the seven digits that text files usually have.
  constexpr double relative_rounding = 10.0 * std::numeric_limits<float>::epsilon();
  // Rounding grows with the distance from the origin, but must not excuse a real hole in a distant body.
  constexpr double largest_share_of_size = 1e-4;
  const double size = largest_magnitude(sides_of(extent));
  const double reach = std::max({size, largest_magnitude(extent.lower), largest_magnitude(extent.upper)});
  return std::min(relative_rounding * reach, largest_share_of_size * size);
}

void close_mesh(Mesh& mesh, double tolerance) {
  std::vector<LooseEdge> loose = find_loose_edges(mesh);
  if (loose.empty()) return;
  weld_loose_ends(mesh, loose, tolerance);
  loose = find_loose_edges(mesh);
  if (loose.empty()) return;
  loose = seal_cracks(mesh, std::move(loose), tolerance);
  if (!loose.empty()) refuse_loose_edges(mesh, std::move(loose));
}

}  // namespace halocline::shapes
