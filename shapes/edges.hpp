// The edges of a mesh, and the triangles that meet at each.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "shapes/mesh.hpp"

namespace halocline::shapes {

/// One triangle's side along an edge.
struct EdgeUse {
  Number upper_vertex;
  Number triangle : 31;
  Number rises : 1;  ///< Whether the triangle runs from the lower vertex number to the upper.

  int direction() const { return rises != 0 ? 1 : -1; }
};

using EdgeVisitor = std::function<void(Number lower_vertex, std::span<const EdgeUse> uses)>;

/// Visits each edge once, with its uses in the order of the triangles. Triangles that repeat a vertex have
/// none.
void for_each_edge(const Mesh& mesh, const EdgeVisitor& visit);

/// An edge along which more triangles run one way than the other. A closed surface has none.
struct LooseEdge {
  Number from;
  Number to;
  int excess;  ///< How many more triangles run from `from` to `to` than back.
  Number first_triangle;
  Number last_triangle;
};

std::vector<LooseEdge> find_loose_edges(const Mesh& mesh);

}  // namespace halocline::shapes
