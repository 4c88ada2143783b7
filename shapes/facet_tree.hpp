#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "shapes/mesh.hpp"
#include "shapes/outline.hpp"
#include "shapes/shells.hpp"

namespace halocline::shapes {

/// Where a line passes through a facet.
struct Hit {
  double position;
  Number facet;
  Number shell;
  int turn;  ///< 1 or -1. Along one line, it has one sign where the facets face forward and the other
             ///< elsewhere.
};

/// A balanced binary tree over the triangles of all shells, which finds those that a line along an axis hits.
class FacetTree {
 public:
  FacetTree(const Mesh& mesh, const std::vector<Shell>& shells, const Extent& extent);

  /// Replaces `hits` by those of the line along `axis` through `point`, in rising order.
  void find_hits(int axis, const Vector3& point, std::vector<Hit>& hits) const;

  /// Of either sign.
  Vector3 unit_normal(Number facet) const;

 private:
  /// The vertices are sorted, so that triangles which coincide give the same position to the last bit.
  struct Facet {
    Triangle vertices;
    Number shell : 31;
    Number is_reversed : 1;  ///< Whether sorting has turned it over.
  };

  /// A facet while the tree is made.
  struct Entry {
    std::array<float, axis_count> centre;
    Facet facet;
  };

  using Drafts = std::array<OutlineDraft, axis_count>;

  static constexpr std::size_t most_facets_per_leaf = 8;
  /// The children of node n are 2n and 2n + 1, so the leaves are the nodes from `leaf_count_` on.
  static constexpr std::size_t root = 1;

  Entry make_entry(Triangle triangle, Number shell) const;
  Drafts build(std::vector<Entry>& entries, std::size_t node, std::size_t first_leaf, std::size_t leaves);
  Drafts draft_leaf(std::span<const Entry> entries) const;
  void search_leaf(std::size_t leaf, int axis, const Vector2& line, std::vector<Hit>& hits) const;

  std::size_t first_facet_of(std::size_t leaf) const { return leaf * facets_.size() / leaf_count_; }

  /// Maps the extent into a unit cube about the origin.
  Vector3 normalised(const Vector3& point) const;

  std::vector<Vector3> vertices_;
  Vector3 centre_{};
  double inverse_size_;
  std::vector<Facet> facets_;
  std::size_t leaf_count_;
  std::array<std::vector<Outline>, axis_count> outlines_;
};

}  // namespace halocline::shapes
