#include "shapes/cracks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace halocline::shapes {
namespace {

/// Divides loose edges into loops. It can, because as many of them leave each vertex as arrive there.
class LoopTracer {
 public:
  LoopTracer(const std::vector<Vector3>& vertices, const std::vector<LooseEdge>& edges)
      : vertices_(vertices), edges_(edges), leaving_(vertices.size()) {
    for (Number edge = 0; edge < edges.size(); ++edge)
      leaving_[edges[edge].from].insert(leaving_[edges[edge].from].end(), edges[edge].excess, edge);
  }

  /// Removes a loop through a vertex, and returns its edges. There are none if no loop is left there.
  std::vector<Number> take_loop(Number start) {
    std::vector<Number> loop;
    if (leaving_[start].empty()) return loop;
    loop.push_back(take_straightest(start, {}));
    while (edges_[loop.back()].to != start)
      loop.push_back(take_straightest(edges_[loop.back()].to, direction_of(loop.back())));
    return loop;
  }

 private:
  /// Bounds the work at a vertex where very many loops meet.
  static constexpr std::size_t most_candidates = 32;

  Vector3 direction_of(Number edge) const {
    return unit(difference(vertices_[edges_[edge].to], vertices_[edges_[edge].from]));
  }

  /// Where cracks meet, this keeps to the one that it came by. It turns back rather than going straight on.
  Number take_straightest(Number vertex, const Vector3& arrival) {
    constexpr double preference_for_turning_back = 1e-9;
    std::vector<Number>& candidates = leaving_[vertex];
    const auto straightness = [&](Number edge) {
      const double cosine = dot(direction_of(edge), arrival);
      return std::abs(cosine) - preference_for_turning_back * cosine;
    };
    const auto count = static_cast<std::ptrdiff_t>(std::min(candidates.size(), most_candidates));
    const auto best = std::max_element(candidates.end() - count, candidates.end(),
                                       [&](Number a, Number b) { return straightness(a) < straightness(b); });
    const Number edge = std::exchange(*best, candidates.back());
    candidates.pop_back();
    return edge;
  }

  const std::vector<Vector3>& vertices_;
  const std::vector<LooseEdge>& edges_;
  std::vector<std::vector<Number>> leaving_;
};

Vector3 furthest_from(const Vector3& origin, const std::vector<Vector3>& points) {
  return *std::max_element(points.begin(), points.end(), [&](const Vector3& a, const Vector3& b) {
    return length(difference(a, origin)) < length(difference(b, origin));
  });
}

bool lie_on_a_line(const std::vector<Vector3>& points, double tolerance) {
  const Vector3 one_end = furthest_from(points.front(), points);
  const Vector3 direction = unit(difference(furthest_from(one_end, points), one_end));
  return std::all_of(points.begin(), points.end(), [&](const Vector3& point) {
    return length(cross(difference(point, one_end), direction)) <= tolerance;
  });
}

}  // namespace

std::vector<LooseEdge> seal_cracks(Mesh& mesh, std::vector<LooseEdge> loose, double tolerance) {
  LoopTracer tracer(mesh.vertices, loose);
  std::vector<Vector3> points;
  for (Number start = 0; start < mesh.vertices.size(); ++start) {
    for (auto loop = tracer.take_loop(start); !loop.empty(); loop = tracer.take_loop(start)) {
      points.clear();
      for (const Number edge : loop) points.push_back(mesh.vertices[loose[edge].from]);
      if (!lie_on_a_line(points, tolerance)) continue;
      for (const Number edge : loop) {
        const Triangle patch{start, loose[edge].to, loose[edge].from};
        if (!repeats_a_vertex(patch)) mesh.triangles.push_back(patch);
        --loose[edge].excess;
      }
    }
  }
  std::erase_if(loose, [](const LooseEdge& edge) { return edge.excess == 0; });
  return loose;
}

}  // namespace halocline::shapes
