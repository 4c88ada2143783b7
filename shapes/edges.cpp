#include "shapes/edges.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace halocline::shapes {
namespace {

template <class Take>
void for_each_side(const Mesh& mesh, const Take& take) {
  for (Number number = 0; number < mesh.triangles.size(); ++number) {
    const Triangle& triangle = mesh.triangles[number];
    if (repeats_a_vertex(triangle)) continue;
    for (int corner = 0; corner < corner_count; ++corner) {
      const Number from = triangle[corner];
      const Number to = triangle[next_corner(corner)];
      take(std::min(from, to),
           EdgeUse{.upper_vertex = std::max(from, to), .triangle = number, .rises = from < to ? 1U : 0U});
    }
  }
}

void visit_edges_from(Number lower_vertex, std::span<EdgeUse> uses, const EdgeVisitor& visit) {
  std::sort(uses.begin(), uses.end(), [](const EdgeUse& a, const EdgeUse& b) {
    return a.upper_vertex != b.upper_vertex ? a.upper_vertex < b.upper_vertex : a.triangle < b.triangle;
  });
  while (!uses.empty()) {
    std::size_t count = 1;
    while (count < uses.size() && uses[count].upper_vertex == uses.front().upper_vertex) ++count;
    visit(lower_vertex, uses.first(count));
    uses = uses.subspan(count);
  }
}

}  // namespace

void for_each_edge(const Mesh& mesh, const EdgeVisitor& visit) {
  // A counting sort by the lower vertex. Each vertex's range is filled from its end down to its start.
  std::vector<Number> starts(mesh.vertices.size() + 1);
  for_each_side(mesh, [&](Number lower_vertex, const EdgeUse&) { ++starts[lower_vertex]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<EdgeUse> uses(starts.back());
  for_each_side(mesh, [&](Number lower_vertex, const EdgeUse& use) { uses[--starts[lower_vertex]] = use; });

  for (Number vertex = 0; vertex < mesh.vertices.size(); ++vertex)
    visit_edges_from(vertex, std::span(uses).subspan(starts[vertex], starts[vertex + 1] - starts[vertex]),
                     visit);
}

std::vector<LooseEdge> find_loose_edges(const Mesh& mesh) {
  std::vector<LooseEdge> loose;
  for_each_edge(mesh, [&](Number lower_vertex, std::span<const EdgeUse> uses) {
    int excess = 0;
    for (const EdgeUse& use : uses) excess += use.direction();
    if (excess == 0) return;
    LooseEdge edge{.from = lower_vertex,
                   .to = uses.front().upper_vertex,
                   .excess = std::abs(excess),
                   .first_triangle = uses.front().triangle,
                   .last_triangle = uses.back().triangle};
    if (excess < 0) std::swap(edge.from, edge.to);
    loose.push_back(edge);
  });
  return loose;
}

}  // namespace halocline::shapes
