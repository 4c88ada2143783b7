#include "shapes/facet_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "shapes/piercing.hpp"
#include "shapes/signed_area.hpp"

namespace halocline::shapes {
namespace {

/// Keeps a line's products with vertices from underflowing. It stays on its side of every vertex.
double away_from_underflow(double coordinate) {
  constexpr double smallest = smallest_coordinate / 2;
  return coordinate != 0 && std::abs(coordinate) < smallest ? std::copysign(smallest, coordinate)
                                                            : coordinate;
}

}  // namespace

FacetTree::FacetTree(const Mesh& mesh, const std::vector<Shell>& shells, const Extent& extent)
    : vertices_(mesh.vertices), inverse_size_(1 / largest_magnitude(sides_of(extent))) {
  for (int axis = 0; axis < axis_count; ++axis) centre_[axis] = (extent.lower[axis] + extent.upper[axis]) / 2;

  std::vector<Entry> entries;
  entries.reserve(mesh.triangles.size());
  for (Number shell = 0; shell < shells.size(); ++shell)
    for (const Number triangle : shells[shell].triangles)
      entries.push_back(make_entry(mesh.triangles[triangle], shell));

  facets_.resize(entries.size());
  leaf_count_ = std::bit_ceil((entries.size() + most_facets_per_leaf - 1) / most_facets_per_leaf);
  for (std::vector<Outline>& outlines : outlines_) outlines.resize(2 * leaf_count_);
  build(entries, root, 0, leaf_count_);
  std::transform(entries.begin(), entries.end(), facets_.begin(),
                 [](const Entry& entry) { return entry.facet; });
}

void FacetTree::find_hits(int axis, const Vector3& point, std::vector<Hit>& hits) const {
  hits.clear();
  const Vector2 seen = seen_along(axis, point);
  if (!std::isfinite(seen[0]) || !std::isfinite(seen[1])) return;
  const Vector2 line{away_from_underflow(seen[0]), away_from_underflow(seen[1])};
  const Vector2 place = seen_along(axis, normalised(point));
  const std::vector<Outline>& outlines = outlines_[axis];

  // At most one node waits on each level.
  std::array<Number, std::numeric_limits<Number>::digits> waiting{root};
  std::size_t waiting_count = outlines[root].holds(place) ? 1 : 0;
  while (waiting_count > 0) {
    const Number node = waiting[--waiting_count];
    if (node >= leaf_count_) {
      search_leaf(node - leaf_count_, axis, line, hits);
      continue;
    }
    for (const Number child : {2 * node + 1, 2 * node}) {
      waiting[waiting_count] = child;
      waiting_count += outlines[child].holds(place) ? 1 : 0;
    }
  }
  std::sort(hits.begin(), hits.end(), [&](const Hit& a, const Hit& b) {
    return std::tie(a.position, a.shell, facets_[a.facet].vertices, a.turn) <
           std::tie(b.position, b.shell, facets_[b.facet].vertices, b.turn);
  });
}

Vector3 FacetTree::unit_normal(Number facet) const {
  return unit(area_normal(corners_of(facets_[facet].vertices, vertices_)));
}

FacetTree::Entry FacetTree::make_entry(Triangle triangle, Number shell) const {
  std::rotate(triangle.begin(), std::min_element(triangle.begin(), triangle.end()), triangle.end());
  const bool is_reversed = triangle[1] > triangle[2];
  if (is_reversed) std::swap(triangle[1], triangle[2]);
  const auto [x, y, z] = normalised(centroid(corners_of(triangle, vertices_)));
  return {.centre = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)},
          .facet = {.vertices = triangle, .shell = shell, .is_reversed = is_reversed ? 1U : 0U}};
}

FacetTree::Drafts FacetTree::build(std::vector<Entry>& entries, std::size_t node, std::size_t first_leaf,
                                   std::size_t leaves) {
  const std::size_t start = first_facet_of(first_leaf);
  const std::span own = std::span(entries).subspan(start, first_facet_of(first_leaf + leaves) - start);
  Drafts drafts;
  if (leaves == 1) {
    drafts = draft_leaf(own);
  } else {
    Extent centres = empty_extent;
    for (const Entry& entry : own) extend(centres, {entry.centre[0], entry.centre[1], entry.centre[2]});
    const int split_axis = longest_axis(sides_of(centres));
    const std::size_t half = leaves / 2;
    const auto middle = own.begin() + static_cast<std::ptrdiff_t>(first_facet_of(first_leaf + half) - start);
    std::nth_element(own.begin(), middle, own.end(), [split_axis](const Entry& a, const Entry& b) {
      return a.centre[split_axis] < b.centre[split_axis];
    });
    const Drafts lower = build(entries, 2 * node, first_leaf, half);
    const Drafts upper = build(entries, 2 * node + 1, first_leaf + half, half);
    for (int axis = 0; axis < axis_count; ++axis) drafts[axis] = OutlineDraft(lower[axis], upper[axis]);
  }
  for (int axis = 0; axis < axis_count; ++axis) outlines_[axis][node] = drafts[axis].finish();
  return drafts;
}

FacetTree::Drafts FacetTree::draft_leaf(std::span<const Entry> entries) const {
  std::array<std::array<Vector2, corner_count * most_facets_per_leaf>, axis_count> seen{};
  std::size_t count = 0;
  for (const Entry& entry : entries) {
    for (const Number vertex : entry.facet.vertices) {
      const Vector3 corner = normalised(vertices_[vertex]);
      for (int axis = 0; axis < axis_count; ++axis) seen[axis][count] = seen_along(axis, corner);
      ++count;
    }
  }
  Drafts drafts;
  for (int axis = 0; axis < axis_count; ++axis)
    drafts[axis] = OutlineDraft(std::span(seen[axis]).first(count));
  return drafts;
}

void FacetTree::search_leaf(std::size_t leaf, int axis, const Vector2& line, std::vector<Hit>& hits) const {
  const std::size_t end = first_facet_of(leaf + 1);
  for (std::size_t number = first_facet_of(leaf); number < end; ++number) {
    const Facet& facet = facets_[number];
    if (const auto piercing = pierce(corners_of(facet.vertices, vertices_), axis, line)) {
      hits.push_back({.position = piercing->position,
                      .facet = static_cast<Number>(number),
                      .shell = facet.shell,
                      .turn = facet.is_reversed != 0 ? -piercing->turn : piercing->turn});
    }
  }
}

Vector3 FacetTree::normalised(const Vector3& point) const {
  const auto [x, y, z] = difference(point, centre_);
  return {x * inverse_size_, y * inverse_size_, z * inverse_size_};
}

}  // namespace halocline::shapes
